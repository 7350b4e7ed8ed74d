import type { Batch, Origin } from "@quorate/api/storage/v1/log";
import type { StoredReceipt, StoredResults } from "@quorate/api/storage/v1/snapshot";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Receipt } from "@quorate/api/v1/membership";
import type { Result } from "@quorate/api/v1/ownership";
import { resultBytes, textBytes } from "./footprint.ts";
import { limits } from "./limits.ts";
import { allAre, keepOrFree, weighCommands } from "./operations/index.ts";
import { refuse } from "./refusal.ts";
import { refusedResult, weightOf } from "./results.ts";
import type { RetryResults, State } from "./state.ts";
import { withOwnLease } from "./values.ts";
import { clusterVersionOf } from "./versions.ts";

export const keyReused: Refusal = refuse(
  "IDEMPOTENCY_KEY_REUSED",
  "this idempotency key was used for another command in the last 15 minutes: choose a new one",
);

export function receiptId({ actor, idempotencyKey }: Origin): string {
  return JSON.stringify([actor, idempotencyKey]);
}

export function storedReceipt(state: State, origin: Origin | undefined): StoredReceipt | undefined {
  return origin?.idempotencyKey ? state.receipts.get(receiptId(origin)) : undefined;
}

export function storeReceipt(state: State, origin: Origin | undefined, receipt: Receipt | undefined): void {
  if (!origin?.idempotencyKey) return;
  const expiresMs = BigInt(state.clockMs + limits.retryMs);
  moveToEnd(state.receipts, receiptId(origin), {
    $typeName: "quorate.storage.v1.StoredReceipt",
    origin,
    expiresMs,
    receipt,
  });
}

/** Runs a batch unless it has run before, in which case it answers as it did then. */
export function once(state: State, batch: Batch, run: () => Result[]): Result[] | Refusal {
  const { actor = "", idempotencyKey = "", fingerprint = "" } = batch.origin ?? {};
  const session = idempotencyKey ? undefined : batch.session;
  if (!idempotencyKey && !session && clusterVersionOf(state.roster) > 1) return run();
  const id = JSON.stringify([actor, idempotencyKey, session?.id ?? ""]);
  const sequence = session?.sequence ?? 0n;
  const known = state.retryResults.get(id);
  if (known && known.fingerprint !== fingerprint) return keyReused;
  if (known && session) raiseFloor(state, known, session.floor);
  if (batch.commands.length === 0) return [];
  const first = known?.batches.get(sequence);
  if (first) return first;
  if (known && sequence < known.floor) return refuse("INVALID_REQUEST", "this batch is below its session's floor");
  const full = checkRoom(state, actor, batch);
  if (full) return full;
  const wordy = clusterVersionOf(state.roster) > 1 ? state.shares.resultBytes.check(actor) : undefined;
  if (wordy && !keepOrFree(batch.commands)) return wordy;
  const results = wordy ? run().map(tersely) : run();
  const remembered = known ?? { id, actor, expiresMs: 0, fingerprint, floor: session?.floor ?? 0n, batches: new Map() };
  remembered.expiresMs = state.clockMs + limits.retryMs;
  remembered.batches.set(sequence, results);
  if (!known) countRow(state, remembered, 1);
  countResults(state, actor, results, 1);
  moveToEnd(state.retryResults, id, remembered);
  return results;
}

/** A refusal quotes names, which escaping can make six times as long. */
function tersely(result: Result): Result {
  const message = "the details are left out while this actor's share of retry bytes is full";
  return result.refusal ? refusedResult({ ...result.refusal, message }) : result;
}

function countRow({ shares }: State, { actor, id }: RetryResults, sign: 1 | -1): void {
  shares.results.add(actor, sign);
  shares.resultBytes.add(actor, sign * textBytes(id));
}

function countResults({ shares }: State, actor: string, results: readonly Result[], sign: 1 | -1): void {
  shares.results.add(actor, sign * weightOf(results));
  shares.resultBytes.add(actor, sign * resultBytes(results));
}

function checkRoom(
  { roster, shares: { results } }: State,
  actor: string,
  { origin, commands }: Batch,
): Refusal | undefined {
  const shared = clusterVersionOf(roster) > 1;
  const room = origin?.idempotencyKey ? limits.keyedResults : limits.unsharedResults;
  if (!shared) {
    const message = `the ${room} results kept for retries are all in use: retry later`;
    return results.used + commands.length > room ? refuse("OVERLOADED", message) : undefined;
  }
  const urgent = allAre("urgent", commands);
  const weight = weighCommands(commands);
  if (origin?.idempotencyKey && !urgent && results.usedBy(actor) + weight > room) {
    return refuse(
      "OVERLOADED",
      `this actor's share of retry results is full for calls with an idempotency key (${room}): retry later`,
    );
  }
  return results.check(actor, weight, urgent);
}

/** One row for each batch, so that a busy session does not make one huge chunk. */
export function freezeRetryResults(state: State): Iterable<StoredResults[]> {
  // Only a session's results change. Those of an idempotency key, which have a fingerprint, are written once.
  const frozen = Array.from(state.retryResults.values(), (each) =>
    each.fingerprint ? each : { ...each, batches: new Map(each.batches) },
  );
  return (function* rows(): Generator<StoredResults[]> {
    for (const { id, expiresMs, fingerprint, floor, batches } of frozen) {
      const $typeName = "quorate.storage.v1.StoredResults";
      const row: StoredResults = { $typeName, id, expiresMs: BigInt(expiresMs), fingerprint, floor, batches: [] };
      if (batches.size === 0) yield [row];
      for (const [sequence, results] of batches) {
        yield [{ ...row, batches: [{ $typeName: "quorate.storage.v1.BatchResults", sequence, results }] }];
      }
    }
  })();
}

export function addStoredResults(state: State, { id, expiresMs, fingerprint, floor, batches }: StoredResults): void {
  const known = state.retryResults.get(id);
  const actor: string = known?.actor ?? JSON.parse(id)[0];
  const remembered = known ?? { id, actor, expiresMs: Number(expiresMs), fingerprint, floor, batches: new Map() };
  state.retryResults.set(id, remembered);
  if (!known) countRow(state, remembered, 1);
  for (const { sequence, results } of batches) {
    remembered.batches.set(sequence, results.map(withOwnLease));
    countResults(state, actor, results, 1);
  }
}

export function advanceClock(state: State, clockMs: number): void {
  const newSecond = Math.floor(clockMs / 1000) > Math.floor(state.clockMs / 1000);
  state.clockMs = Math.max(state.clockMs, clockMs);
  if (!newSecond) return;
  for (const [id, stored] of state.receipts) {
    if (stored.expiresMs > clockMs) break;
    state.receipts.delete(id);
  }
  // A burst of calls falls due in one entry if the cluster has been idle since.
  let left = clusterVersionOf(state.roster) > 1 ? limits.expiriesPerSecond : Number.POSITIVE_INFINITY;
  for (const [id, remembered] of state.retryResults) {
    if (remembered.expiresMs > clockMs || left-- === 0) break;
    state.retryResults.delete(id);
    countRow(state, remembered, -1);
    for (const results of remembered.batches.values()) countResults(state, remembered.actor, results, -1);
  }
}

/** Batches arrive nearly in order, so one that is passed over here goes at a later rise. */
function raiseFloor(state: State, remembered: RetryResults, floor: bigint): void {
  if (floor <= remembered.floor) return;
  remembered.floor = floor;
  for (const [sequence, results] of remembered.batches) {
    if (sequence >= floor) break;
    remembered.batches.delete(sequence);
    countResults(state, remembered.actor, results, -1);
  }
}

function moveToEnd<Value>(map: Map<string, Value>, id: string, value: Value): void {
  map.delete(id);
  map.set(id, value);
}
