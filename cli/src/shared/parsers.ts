import * as quantities from "@quorate/policy/quantities";
import { InvalidArgumentError } from "commander";

// Node's timers fire at once when given more than this.
const longestMs = 2 ** 31 - 1;

/** For a time that no timer of this process has to wait. */
export const parseLongDuration: (text: string) => number = argument(quantities.parseDuration);

export function parseInteger(min?: number, max?: number): (text: string) => number {
  return argument(quantities.parseInteger(min, max));
}

export function parseDuration(text: string): number {
  const ms = parseLongDuration(text);
  if (ms > longestMs) throw new InvalidArgumentError("Give a duration of at most 24d.");
  return ms;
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
