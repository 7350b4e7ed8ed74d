import { create } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";
import type { Store } from "./store.ts";

const results = ["denied", "refused", "dropped"];
const batchLimit = 2000;
const fieldLimit = 256;
const rememberedReports = 10_000n;

/**
 * Stores what authorities report. Each result has its own allowance and pushes out only its own oldest rows,
 * so an anonymous flood of denials costs no refusal, let alone a committed record.
 */
export class Reports {
  readonly #store: Store;
  readonly #kept: number;
  readonly #counts: Map<string, number>;

  constructor(store: Store, kept: number) {
    this.#store = store;
    this.#kept = kept;
    const count = (result: string): bigint => store.number("SELECT count(*) FROM records WHERE result = ?", result);
    this.#counts = new Map(results.map((result) => [result, Number(count(result))]));
  }

  /** Returns the records that were stored, which is none if this report has been here before. */
  add(id: string, records: readonly Record[]): readonly Record[] {
    if (id === "" || id.length > fieldLimit || records.length > batchLimit) {
      throw new ConnectError(`a report needs a short ID and at most ${batchLimit} records`, Code.InvalidArgument);
    }
    if (records.some((record) => !results.includes(record.result))) {
      throw new ConnectError(`a reported result must be one of ${results.join(", ")}`, Code.InvalidArgument);
    }
    const store = this.#store;
    const counts = new Map(this.#counts);
    const stored = store.transaction(() => {
      if (store.run("INSERT OR IGNORE INTO reports (name) VALUES (?)", id) === 0) return [];
      store.run("DELETE FROM reports WHERE id <= last_insert_rowid() - ?", rememberedReports);
      for (const record of records) {
        store.insert(reportable(record));
        counts.set(record.result, (counts.get(record.result) ?? 0) + 1);
      }
      for (const [result, count] of counts) counts.set(result, count - this.#prune(result, count - this.#kept));
      return records;
    });
    for (const [result, count] of counts) this.#counts.set(result, count);
    return stored;
  }

  /** The newest row stays, so that its ID, which followers hold as their cursor, is never given out again. */
  #prune(result: string, excess: number): number {
    if (excess <= 0) return 0;
    const oldest = `SELECT id FROM records INDEXED BY by_result WHERE result = ? AND sequence = 0 AND id < ?
      ORDER BY time LIMIT ?`;
    const limit = BigInt(Math.min(excess, 2 * batchLimit));
    return this.#store.run(`DELETE FROM records WHERE id IN (${oldest})`, result, this.#store.lastId(), limit);
  }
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
