import { InvalidInput } from "./input.ts";

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const durationPart = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
const unitBytes = new Map([
  ["", 1],
  ["b", 1],
  ...[..."kmgt"].flatMap((prefix, at): [string, number][] => [
    [`${prefix}b`, 1000 ** (at + 1)],
    [`${prefix}ib`, 1024 ** (at + 1)],
    [`${prefix}i`, 1024 ** (at + 1)],
  ]),
]);

/** `500ms`, `30s` or `1h30m`, in milliseconds. A bare number is refused, since its unit would be a guess. */
export function parseDuration(text: string): number {
  const compact = text.trim().toLowerCase();
  if (compact === "0") return 0;
  if (compact === "" || compact.length > 64 || compact.replace(durationPart, "") !== "") {
    throw new InvalidInput("Give a duration with its unit, such as 500ms, 30s, 5m or 1h30m.");
  }
  let total = 0;
  for (const [, amount, unit = ""] of compact.matchAll(durationPart)) total += Number(amount) * (unitMs[unit] ?? 0);
  if (!Number.isSafeInteger(Math.round(total))) throw new InvalidInput("Give a shorter duration.");
  return Math.round(total);
}

/** Makes a parser of whole numbers from `min` to `max`. */
export function parseInteger(min = 0, max = 2 ** 32 - 1): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidInput(`Give a whole number from ${min} to ${max}.`);
  };
}

/** `512MiB`, `1.5GB` or `1048576`, in bytes. A bare `M` is refused, since tools disagree on what it means. */
export function parseSize(text: string): bigint {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * (unitBytes.get(unit) ?? Number.NaN));
  if (Number.isSafeInteger(bytes)) return BigInt(bytes);
  throw new InvalidInput("Give a size such as 512MiB, 2GiB or 500MB, or a number of bytes.");
}

/** The inverse of `parseSize`, in the largest unit that loses nothing. */
export function formatSize(bytes: bigint): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = units.findLastIndex((_, at) => bytes % 1024n ** BigInt(at) === 0n);
  return `${bytes / 1024n ** BigInt(power)}${units[power]}`;
}
