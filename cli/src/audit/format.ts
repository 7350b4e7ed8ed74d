import { timestampDate } from "@bufbuild/protobuf/wkt";
import type { Record, VerifyChainResponse } from "@quorate/api/v1/audit";
import { clean, table } from "../shared/index.ts";

export const header = [
  "SEQ",
  "TIME",
  "ACTOR",
  "COMMAND",
  "TARGET",
  "RESULT",
  "TERM",
  "INDEX",
  "VOTERS",
  "TRACE",
  "DETAIL",
];

export function timeOf({ time }: Record): string {
  return time ? timestampDate(time).toISOString() : "";
}

export function rowOf(record: Record): string[] {
  const { sequence, actor, command, target, result, term, index, traceId, detail } = record;
  const [before, after] = [record.oldVoters.join(), record.newVoters.join()];
  return [
    String(sequence || ""),
    timeOf(record),
    actor,
    command,
    target,
    record.lost ? `${result} (lost)` : result,
    String(term || ""),
    String(index || ""),
    before === after ? after : `${before || "none"} -> ${after}`,
    traceId,
    detail,
  ];
}

const csvColumns: [string, (record: Record) => string][] = [
  ["sequence", ({ sequence }) => String(sequence)],
  ["time", timeOf],
  ["actor", ({ actor }) => asText(actor)],
  ["command", ({ command }) => asText(command)],
  ["target", ({ target }) => asText(target)],
  ["result", ({ result }) => asText(result)],
  ["term", ({ term }) => String(term)],
  ["index", ({ index }) => String(index)],
  ["old_voters", ({ oldVoters }) => asText(oldVoters.join(" "))],
  ["new_voters", ({ newVoters }) => asText(newVoters.join(" "))],
  ["trace_id", ({ traceId }) => quoted(traceId)],
  ["generation", ({ generation }) => String(generation)],
  ["detail", ({ detail }) => asText(detail)],
  ["lost", ({ lost }) => String(lost)],
  ["hash", ({ hash }) => quoted(hash)],
  ["previous_hash", ({ previousHash }) => quoted(previousHash)],
];

export const csvHeader = csvColumns.map(([name]) => name).join();

export function csvLine(record: Record): string {
  return csvColumns.map(([, cell]) => cell(record)).join();
}

function quoted(text: string): string {
  const safe = clean(text).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
  return `"${safe.replaceAll('"', '""')}"`;
}

/** Even in quotes, a spreadsheet runs what starts like a formula, and turns `007` or `1-2` into a number or a date. */
function asText(text: string): string {
  return quoted(/^[\d.][\d\s.,:/e+%-]*$|^(true|false)$/i.test(text) ? `'${text}` : text);
}

export function describeVerdict(verdict: VerifyChainResponse): string[] {
  const { intact, records, compared, headSequence, headHash, lostCount, lostRecords } = verdict;
  const { clusterId, setAsideClusterIds, minEpoch } = verdict;
  const failure = minEpoch > 0n ? "The generation has not risen" : "The chain is broken";
  const lines = [intact ? `The chain is intact. Records checked: ${records}.` : `${failure}: ${verdict.problem}.`];
  if (verdict.firstBadSequence > 0n) lines.push(`First bad record: ${verdict.firstBadSequence}`);
  if (setAsideClusterIds.includes(clusterId))
    lines.push("This history was set aside, so it was checked only against itself.");
  else if (minEpoch > 0n) lines.push("The sink records nothing from these nodes.");
  else if (!compared) lines.push("It could not be compared with the cluster's head, because no quorum answered.");
  else if (intact) lines.push(`It holds the cluster's head: record ${headSequence}, hash ${headHash}.`);
  for (const record of verdict.recoveries) {
    const { sequence, generation } = record;
    lines.push(`Recovery at ${timeOf(record)}: generation ${generation} continues from record ${sequence - 1n}.`);
  }
  for (const { detail } of verdict.gaps) lines.push(`Gap: ${detail}.`);
  if (lostCount > 0n) lines.push(`Records lost in a recovery: ${lostCount}.`, ...table(header, lostRecords.map(rowOf)));
  for (const id of setAsideClusterIds.filter((other) => other !== clusterId)) {
    lines.push(`The history of cluster ${id} is set aside: list or verify it with --cluster ${id}.`);
  }
  return lines;
}
