import { Readable } from "node:stream";
import { create } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import {
  type ExecuteRequest,
  ExecuteRequestSchema,
  type ExecuteResponse,
  type PresenceNews,
} from "@quorate/api/v1/ownership";
import type { Authorities, Authority } from "./authorities.ts";
import { StreamRefused, unreachable } from "./errors.ts";
import type { Lineage } from "./lineage.ts";
import { Liveness, probeSilenceMs } from "./liveness.ts";
import { type Failure, failureOf } from "./retry.ts";
import { Discarded } from "./seen-history.ts";

type Answer = ExecuteResponse | Failure;

interface Waiting {
  /** The newest lineage when the request left. */
  readonly asked: Lineage;
  resolve(answer: Answer): void;
}

export interface StreamListener {
  /** What an authority sends unasked. */
  news(news: PresenceNews): void;
  /** A stream that had been answering has ended. */
  broke(): void;
}

/**
 * A proxy may end a stream after its first megabyte, as nginx does. If a backlog could fill that before any answer came,
 * every retry would end the same way. So beyond its first batch, a new stream takes only this many calls until then.
 */
const openingCalls = 512;

/** One Execute stream. It matches responses to requests, and when it breaks it fails every request still open. */
export class BatchStream {
  readonly #authority: Authority;
  readonly #authorities: Authorities;
  readonly #listener: StreamListener | undefined;
  readonly #askedAtOpening: Lineage;
  readonly #requests = new Readable({ objectMode: true, read() {} });
  readonly #waiting = new Map<bigint, Waiting>();
  readonly #stop = new AbortController();
  /** The probe is an empty request on the stream itself: a load balancer could give a new call to another authority. */
  readonly #liveness = new Liveness(
    () => void this.send(create(ExecuteRequestSchema)),
    () => this.abandon(`it left a probe unanswered for ${probeSilenceMs} ms`),
  );
  #lastId = 0n;
  #answered = false;
  readonly #opening = { calls: 0, held: [] as ExecuteRequest[] };

  constructor(authority: Authority, authorities: Authorities, listener: StreamListener | undefined) {
    this.#listener = listener;
    this.#authority = authority;
    this.#authorities = authorities;
    this.#askedAtOpening = authorities.history.newest;
    this.#receive().then(
      () => this.abandon("it ended the stream"),
      (error) => this.#fail(error),
    );
  }

  get broken(): boolean {
    return this.#stop.signal.aborted;
  }

  /** Fills in the request's ID. Never rejects. */
  send(request: ExecuteRequest): Promise<Answer> {
    if (this.broken)
      return Promise.resolve({ error: unreachable(this.#authority.url, "stream closed"), inDoubt: false });
    request.id = ++this.#lastId;
    this.#write(request);
    this.#liveness.expect();
    return new Promise((resolve) => {
      this.#waiting.set(request.id, {
        asked: this.#authorities.history.newest,
        resolve: (answer) => {
          this.#liveness.settled();
          resolve(answer);
        },
      });
    });
  }

  abandon(problem: string): void {
    this.#fail(unreachable(this.#authority.url, problem));
  }

  #write(request: ExecuteRequest): void {
    const opening = this.#opening;
    const calls = this.#answered ? 0 : request.commands.length + request.queries.length;
    if (calls > 0 && opening.calls > 0 && opening.calls + calls > openingCalls) {
      opening.held.push(request);
    } else {
      opening.calls += calls;
      this.#requests.push(request);
    }
  }

  async #receive(): Promise<void> {
    for await (const response of this.#authority.batches.execute(this.#requests, this.#stop.signal)) {
      this.#answered = true;
      this.#liveness.heard();
      for (const request of this.#opening.held.splice(0)) this.#write(request);
      this.#deliver(response);
    }
  }

  /** Each response is judged alone, since the authority may change clusters while the stream is open. */
  #deliver(response: ExecuteResponse): void {
    const waiting = this.#waiting.get(response.id);
    this.#waiting.delete(response.id);
    const outdated = this.#authorities.admit(this.#authority, response, waiting?.asked ?? this.#askedAtOpening);
    if (!outdated) {
      waiting?.resolve(response);
      if (response.news) this.#listener?.news(response.news);
      return;
    }
    const inDoubt = !(outdated instanceof Discarded) || response.refusal?.reason === Reason.OUTCOME_UNKNOWN;
    waiting?.resolve({ error: outdated, inDoubt });
    // A load balancer may give a new stream to another authority. Ending this one sooner would put batches in doubt.
    if (this.#waiting.size === 0) this.#fail(outdated);
  }

  #fail(thrown: unknown): void {
    if (this.broken) return;
    const failure = failureOf(thrown, this.#authority, this.#authorities, this.#askedAtOpening);
    // A stream that was once admitted can be cut, by a revoked token for instance, with batches under way.
    const inDoubt = failure.inDoubt || this.#answered;
    const error = failure.error.reason === "OVERLOADED" && !inDoubt ? new StreamRefused(failure.error) : failure.error;
    this.#stop.abort();
    this.#requests.push(null);
    for (const { resolve } of this.#waiting.values()) resolve({ error, inDoubt });
    this.#waiting.clear();
    if (this.#answered) this.#listener?.broke();
  }
}

/** The open stream to each authority, shared by a client's batchers. */
export class BatchStreams {
  readonly #authorities: Authorities;
  readonly #streams = new WeakMap<Authority, BatchStream>();
  #listener: StreamListener | undefined;

  constructor(authorities: Authorities) {
    this.#authorities = authorities;
  }

  listen(listener: StreamListener): void {
    this.#listener = listener;
  }

  existing(authority: Authority): BatchStream | undefined {
    const stream = this.#streams.get(authority);
    return stream?.broken ? undefined : stream;
  }

  /** If this throws, nothing was sent. */
  async open(authority: Authority): Promise<BatchStream> {
    await authority.batches.open();
    const stream = this.existing(authority) ?? new BatchStream(authority, this.#authorities, this.#listener);
    this.#streams.set(authority, stream);
    return stream;
  }
}
