import { InvalidArgumentError } from "commander";

const unitBytes = new Map([
  ["", 1],
  ["b", 1],
  ...[..."kmgt"].flatMap((prefix, at): [string, number][] => [
    [`${prefix}b`, 1000 ** (at + 1)],
    [`${prefix}ib`, 1024 ** (at + 1)],
    [`${prefix}i`, 1024 ** (at + 1)],
  ]),
]);

/** `512MiB`, `1.5GB` or `1048576`, in bytes. A bare `M` is refused, since tools disagree on what it means. */
export function parseSize(text: string): bigint {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * (unitBytes.get(unit) ?? Number.NaN));
  if (Number.isSafeInteger(bytes)) return BigInt(bytes);
  throw new InvalidArgumentError("Give a size such as 512MiB, 2GiB or 500MB, or a number of bytes.");
}

/** The inverse of `parseSize`, in the largest unit that loses nothing. */
export function formatSize(bytes: bigint): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = units.findLastIndex((_, at) => bytes % 1024n ** BigInt(at) === 0n);
  return `${bytes / 1024n ** BigInt(power)}${units[power]}`;
}
