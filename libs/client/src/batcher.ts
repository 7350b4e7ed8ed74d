import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command, ExecuteRequest, ExecuteResponse, Query } from "@quorate/api/v1/ownership";
import type { Authorities, Authority } from "./authorities.ts";
import { fail, type Item, type PendingBatch } from "./batch.ts";
import type { BatchStreams } from "./batch-stream.ts";
import { canceled, fromRefusal, fromSessionless, QuorateError, unreachable } from "./errors.ts";
import { answerGraceMs, backoffMs, type Failure, minimumAttemptMs, shouldRetry } from "./retry.ts";
import { splitByTrace } from "./trace-context.ts";

const maxItems = 1024;
const maxBytes = 1024 * 1024 - 1024;
const maxPending = 100_000;
const maxInFlight = 4;
/** A larger backlog is spread over the batches in flight, so that client, authority and leader work at once. */
const splitAbove = 256;
/** Short enough to leave time for another authority if this one is cut off from the leader. */
const attemptMs = 5000;
/** Well inside the 15 minutes for which the cluster remembers a session. */
const longestDoubtMs = 10 * 60_000;
const sweepMs = 50;
/** A client that has been quiet this long lets the cluster drop the results of its last batches. */
const idleMs = 10_000;

/** Repeatable commands need no session, and their callers allow for attempts whose outcome is unknown. */
export type BatchKind = "commands" | "repeatable" | "queries";

/**
 * Sends the calls made in one turn of the event loop as a batch, and retries it until each call has an answer or is
 * out of time. One timer watches all deadlines, and keeps the process alive only while a call is pending.
 */
export class Batcher {
  readonly #writes: boolean;
  readonly #numbered: boolean;
  readonly #background: boolean;
  readonly #streams: BatchStreams;
  readonly #authorities: Authorities;
  readonly #session = randomUUID();
  #lastSequence = 0n;
  #queue: Item[] = [];
  readonly #batches = new Set<PendingBatch>();
  #inFlight = 0;
  #flushDue = false;
  #sweeper: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #lastError: QuorateError | undefined;
  #closed = false;

  /** Calls in the `background` do not keep the process alive. */
  constructor(kind: BatchKind, streams: BatchStreams, authorities: Authorities, background = false) {
    this.#writes = kind !== "queries";
    this.#numbered = kind === "commands";
    this.#background = background;
    this.#streams = streams;
    this.#authorities = authorities;
  }

  add(item: Item): void {
    if (this.#closed) throw canceled();
    if (this.#queue.length >= maxPending) {
      throw new QuorateError("OVERLOADED", `${maxPending} calls are already waiting in this client`, {
        retryable: true,
      });
    }
    this.#queue.push(item);
    this.#scheduleFlush();
  }

  /** Fails what is pending, and tells the cluster that the session's stored results can go. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#sweeper);
    const closing = canceled();
    for (const { items } of [{ items: this.#queue }, ...this.#batches]) for (const item of items) fail(item, closing);
    this.#batches.clear();
    clearTimeout(this.#idleTimer);
    const stream = this.#streams.existing(this.#authorities.current);
    const timer = setTimeout(() => stream?.abandon("timed out"), answerGraceMs);
    await this.#dropResults();
    clearTimeout(timer);
  }

  async #dropResults(): Promise<void> {
    const stream = this.#streams.existing(this.#authorities.current);
    if (this.#lastSequence !== 0n) await stream?.send(this.#request([], ++this.#lastSequence, answerGraceMs));
  }

  #scheduleFlush(): void {
    if (this.#flushDue) return;
    this.#flushDue = true;
    // This runs once the promise jobs have drained, so callers woken by one response share the next batch.
    process.nextTick(this.#flush);
  }

  readonly #flush = (): void => {
    this.#flushDue = false;
    if (this.#closed) return;
    while (this.#queue.length > 0 && this.#inFlight < maxInFlight) {
      this.#inFlight++;
      Promise.all(splitByTrace(this.#take()).map((items) => this.#deliver(items))).then(this.#delivered);
    }
    if (this.#inFlight === 0) this.#sweeper?.unref();
    else if (this.#sweeper) this.#sweeper.ref();
    else this.#sweeper = setInterval(this.#sweep, sweepMs);
    if (this.#background) this.#sweeper?.unref();
  };

  readonly #delivered = (): void => {
    this.#inFlight--;
    this.#scheduleFlush();
  };

  #take(): Item[] {
    const share = Math.ceil(this.#queue.length / (maxInFlight - this.#inFlight + 1));
    const most = Math.min(Math.max(share, splitAbove), maxItems);
    let count = 0;
    let bytes = 0;
    let weight = 0;
    for (const item of this.#queue) {
      bytes += item.bytes;
      weight += item.weight;
      if (count === most || bytes > maxBytes || (weight > maxItems && count > 0)) break;
      count++;
    }
    return this.#queue.splice(0, count);
  }

  async #deliver(items: Item[]): Promise<void> {
    const batch: PendingBatch = { items, sequence: 0n, inDoubt: false, stream: undefined, due: 0 };
    const giveUpAt = performance.now() + longestDoubtMs;
    this.#batches.add(batch);
    for (let failures = 1; batch.items.some((item) => !item.settled); failures++) {
      const authority = this.#authorities.current;
      const failure = await this.#attempt(batch, authority);
      if (!failure) break;
      const error = this.#authorities.explain(failure.error, authority);
      this.#lastError = error;
      batch.inDoubt ||= failure.inDoubt && this.#numbered;
      if (error.reason === "PERMISSION_DENIED" && batch.items.length > 1 && !batch.inDoubt) {
        // A batch is denied as a whole. Halving it finds the items to blame, and lets the others through in order.
        const half = batch.items.length >> 1;
        await this.#deliver(batch.items.slice(0, half));
        await this.#deliver(batch.items.slice(half));
        break;
      }
      const wait = backoffMs(failures, this.#authorities);
      const next = performance.now() + wait + minimumAttemptMs;
      const retry = shouldRetry(error, failures, authority, this.#authorities) && !(batch.inDoubt && next > giveUpAt);
      for (const item of batch.items) if (!retry || item.deadline <= next) fail(item, error);
      if (retry && wait > 0) await sleep(wait, undefined, { ref: false });
    }
    this.#batches.delete(batch);
  }

  async #attempt(batch: PendingBatch, authority: Authority): Promise<Failure | undefined> {
    let stream = this.#streams.existing(authority);
    try {
      stream ??= await this.#streams.open(authority);
    } catch (error) {
      return { error: error as QuorateError, inDoubt: false };
    }
    if (!batch.inDoubt) {
      // A caller who was told "not committed" must stay right, so the batch goes on without it, under a new number.
      batch.items = batch.items.filter((item) => !item.settled);
      if (batch.items.length === 0) return undefined;
      if (this.#numbered) batch.sequence = ++this.#lastSequence;
    }
    const now = performance.now();
    batch.due = now + attemptMs;
    for (const item of batch.items) {
      item.batch = batch;
      if (!item.settled && item.deadline < batch.due) batch.due = item.deadline;
    }
    batch.stream = stream;
    const answer = await stream.send(this.#request(batch.items, batch.sequence, batch.due - now));
    batch.stream = undefined;
    if ("error" in answer) return answer;
    const failure = failureIn(answer, batch, authority, this.#writes && !this.#numbered);
    if (failure) return failure;
    this.#lastError = undefined;
    for (let index = 0; index < batch.items.length; index++) {
      const item = batch.items[index] as Item;
      item.settled = true;
      item.resolve(answer.results[index] as ExecuteResponse["results"][number]);
    }
    return undefined;
  }

  #request(items: Item[], sequence: bigint, timeoutMs: number): ExecuteRequest {
    const messages = items.map((item) => item.message);
    let floor = sequence;
    for (const batch of this.#batches) if (batch.sequence !== 0n && batch.sequence < floor) floor = batch.sequence;
    return {
      $typeName: "quorate.v1.ExecuteRequest",
      id: 0n,
      commands: this.#writes ? (messages as Command[]) : [],
      queries: this.#writes ? [] : (messages as Query[]),
      session: this.#numbered ? { $typeName: "quorate.v1.Session", id: this.#session, sequence, floor } : undefined,
      timeoutMs: Math.max(Math.ceil(timeoutMs), 1),
      traceparent: items[0]?.traceparent ?? "",
      ...this.#authorities.history.newest,
    };
  }

  readonly #sweep = (): void => {
    if (this.#inFlight === 0) {
      clearInterval(this.#sweeper);
      this.#sweeper = undefined;
      clearTimeout(this.#idleTimer);
      if (this.#numbered) this.#idleTimer = setTimeout(() => void this.#dropResults(), idleMs).unref();
      return;
    }
    const now = performance.now();
    const expire = (items: Item[], before: number): void => {
      for (const item of items) {
        if (item.settled || item.deadline >= before) continue;
        fail(item, this.#lastError ?? unreachable(this.#authorities.current.url, "timed out"));
      }
    };
    expire(this.#queue, now);
    this.#queue = this.#queue.filter((item) => !item.settled);
    for (const { items, stream, due } of this.#batches) {
      expire(items, stream ? now - answerGraceMs : now);
      if (now > due + attemptMs) stream?.abandon("it left a batch unanswered");
    }
  };
}

function failureIn(
  response: ExecuteResponse,
  batch: PendingBatch,
  authority: Authority,
  sessionless: boolean,
): Failure | undefined {
  if (response.missingScope) {
    return { error: new QuorateError("PERMISSION_DENIED", `missing scope ${response.missingScope}`), inDoubt: false };
  }
  if (response.refusal) {
    const error = sessionless ? fromSessionless(response.refusal, authority.url) : fromRefusal(response.refusal);
    return { error, inDoubt: error.reason === "OUTCOME_UNKNOWN" };
  }
  if (response.results.length === batch.items.length) return undefined;
  return { error: unreachable(authority.url, "its results do not match the batch"), inDoubt: true };
}
