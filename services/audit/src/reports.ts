import { create } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";
import type { Store } from "./store.ts";

const results = ["denied", "refused", "dropped"];
const batchLimit = 2000;
const fieldLimit = 256;
const rememberedReports = 10_000n;

/**
 * Stores what an authority reports, and returns the records that were stored: none if this report has been here before.
 * Each result has its own allowance, within which a flood pushes out only its own source's rows.
 */
export function addReport(store: Store, kept: number, id: string, records: readonly Record[]): readonly Record[] {
  if (id === "" || id.length > fieldLimit || records.length > batchLimit) {
    throw new ConnectError(`a report needs a short ID and at most ${batchLimit} records`, Code.InvalidArgument);
  }
  if (records.some((record) => !results.includes(record.result))) {
    throw new ConnectError(`a reported result must be one of ${results.join(", ")}`, Code.InvalidArgument);
  }
  return store.transaction(() => {
    if (store.run("INSERT OR IGNORE INTO reports (name) VALUES (?)", id) === 0) return [];
    store.run("DELETE FROM reports WHERE id <= last_insert_rowid() - ?", rememberedReports);
    for (const record of records) store.insert(reportable(record));
    for (const result of results) store.tally.prune(result, kept, 2 * batchLimit);
    return records;
  });
}

/** An authority cannot write into the chain, whatever fields it sets. */
function reportable({ time, actor, command, target, result, detail, traceId }: Record): Record {
  // Through UTF-8 and back, because a cut may split a surrogate pair.
  const clip = (text: string): string => Buffer.from(text.slice(0, fieldLimit)).toString();
  return create(RecordSchema, {
    time,
    result,
    actor: clip(actor),
    command: clip(command),
    target: clip(target),
    detail: clip(detail),
    traceId: clip(traceId),
  });
}
