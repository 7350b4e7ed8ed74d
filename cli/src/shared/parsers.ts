import { InvalidArgumentError } from "commander";

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const durationPart = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
// Node's timers fire at once when given more than this.
const longestMs = 2 ** 31 - 1;

/** `500ms`, `30s` or `1h30m`, in milliseconds. A bare number is refused, since its unit would be a guess. */
export function parseDuration(text: string): number {
  const ms = parseLongDuration(text);
  if (ms > longestMs) throw new InvalidArgumentError("Give a duration of at most 24d.");
  return ms;
}

/** For a time that no timer of this process has to wait. */
export function parseLongDuration(text: string): number {
  const compact = text.trim().toLowerCase();
  if (compact === "0") return 0;
  if (compact === "" || compact.length > 64 || compact.replace(durationPart, "") !== "") {
    throw new InvalidArgumentError("Give a duration with its unit, such as 500ms, 30s, 5m or 1h30m.");
  }
  let total = 0;
  for (const [, amount, unit = ""] of compact.matchAll(durationPart)) total += Number(amount) * (unitMs[unit] ?? 0);
  if (!Number.isSafeInteger(Math.round(total))) throw new InvalidArgumentError("Give a shorter duration.");
  return Math.round(total);
}

/** Makes a parser of whole numbers from `min` to `max`. */
export function parseInteger(min = 0, max = 2 ** 32 - 1): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** An epoch, index, revision or version. */
export function parseUint64(text: string): bigint {
  if (/^\d{1,20}$/.test(text.trim()) && BigInt(text) < 2n ** 64n) return BigInt(text);
  throw new InvalidArgumentError("Give a whole number below 2^64.");
}

/** A comma-separated list. A repeated flag adds to it. */
export function parseList(text: string, previous: string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  return [...previous, ...items.filter((item) => item !== "")];
}

/** Turns any parser that throws into one whose failure is wrong usage, naming the flag. */
export function argument<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}
