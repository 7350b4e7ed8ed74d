import { InvalidInput, type RecoveryReport } from "@quorate/policy";
import { limits } from "@quorate/state";
import * as z from "zod";

const reportFormat = 1;

const name = z.string().regex(/^[a-z0-9._-]{1,63}$/);
const count = z.int().nonnegative();

const reportSchema = z.object({
  format: z.literal(reportFormat),
  name,
  disk: z.string(),
  standing: z.enum(["member", "blank", "removed", "superseded", "recovering"]),
  diverged: z.boolean().optional(),
  tokens: count.optional(),
  clusterId: z.string(),
  generation: z.string().regex(/^\d{1,20}$/),
  lastTerm: count,
  lastIndex: count,
  commitIndex: count,
  voterSets: z.array(z.array(name).max(limits.members)).max(1000),
  members: z
    .array(z.object({ name, address: z.string(), disk: z.string(), voter: z.boolean(), keys: count }))
    .max(limits.members),
});

/** Throws `InvalidInput`, naming the file and the cause. */
export function parseReport(text: string, fileName: string): RecoveryReport {
  const notReport = (cause: string): InvalidInput =>
    new InvalidInput(`${fileName} is not a report from \`quorate recover inspect\`: ${cause}`);
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch {
    throw notReport(text.trim() === "" ? "it is empty" : "it is not JSON; save the command's standard output alone");
  }
  if (typeof json?.format === "number" && json.format > reportFormat) {
    throw new InvalidInput(
      `${fileName} has format ${json.format}, and this version reads up to ${reportFormat}: run a newer Quorate`,
    );
  }
  const { data, error } = reportSchema.safeParse(json);
  if (data) return data;
  const field = error?.issues[0]?.path.join(".");
  throw notReport(field ? `"${field}" is missing or malformed` : "it is not a JSON object");
}

export function formatReport(report: RecoveryReport): string {
  return JSON.stringify({ format: reportFormat, ...report }, undefined, 2);
}
