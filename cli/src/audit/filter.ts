import { create } from "@bufbuild/protobuf";
import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type Filter, FilterSchema } from "@quorate/api/v1/audit";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseUint64, UsageError } from "../shared/index.ts";

export interface FilterOptions {
  actor?: string;
  target?: string;
  subject?: string;
  command?: string;
  result?: string;
  index?: bigint;
  traceId?: string;
  since?: number;
  until?: number;
}

const results = ["committed", "no_change", "refused", "denied", "dropped", "gap", "switched"];
const unitMs: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const instant = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** A date, an RFC 3339 time or an age, as milliseconds since 1970. With no offset it is UTC, as in the listings. */
export function parseTime(text: string): number {
  const upper = text.trim().toUpperCase();
  if (upper === "NOW") return Date.now();
  const age = text.trim().replace(/ ago$/, "");
  if (/^(\d{1,5}[smhd]){1,4}$/.test(age)) {
    const parts = [...age.matchAll(/(\d+)(.)/g)];
    return parts.reduce((ms, [, amount, unit = ""]) => ms - Number(amount) * (unitMs[unit] ?? 0), Date.now());
  }
  const [, date = "", time = "00:00", offset = "Z"] = instant.exec(upper) ?? [];
  const ms = date ? Date.parse(`${date}T${time}${offset}`) : Number.NaN;
  // Date.parse takes 30 February for a day in March.
  if (!Number.isNaN(ms) && new Date(date).toISOString().startsWith(date)) return ms;
  throw new InvalidArgumentError("Give a date, a time or an age, such as 2026-03-01, 2026-03-01T14:30:00Z or 2h.");
}

const lowered = (text: string): string => text.trim().toLowerCase();

export function addFilterOptions(command: Command): Command {
  return command
    .option("--actor <name>", "who sent the command")
    .option("--target <name>", "the member that it was about", lowered)
    .option("--subject <name>", "like --target, for a lease too, and for the member that a replacement brought in")
    .option("--command <name>", "such as add, promote, replace or policy")
    .addOption(new Option("--result <result>", "how it ended").choices(results))
    .option("--index <index>", "its place in the Raft log", parseUint64)
    .option("--trace-id <id>", "its trace", lowered)
    .option("--since <time>", "from this date, time or age on, such as 2026-03-01 or 2h", parseTime)
    .option("--until <time>", "before this date, time or age", parseTime);
}

export function filterOf({ since, until, ...terms }: FilterOptions): Filter {
  if (since !== undefined && until !== undefined && since > until)
    throw new UsageError("--since is later than --until");
  const at = (ms: number | undefined): Timestamp | undefined => (ms === undefined ? undefined : timestampFromMs(ms));
  return create(FilterSchema, { ...terms, since: at(since), until: at(until) });
}
