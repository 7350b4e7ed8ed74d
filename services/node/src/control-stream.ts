import { create } from "@bufbuild/protobuf";
import {
  type Answer,
  AnswerSchema,
  type Call,
  type ControlRequest,
  type Notice,
} from "@quorate/api/internal/v1/control";
import type { Partition } from "@quorate/api/v1/groups";
import { SendQueue } from "@quorate/runtime";
import { eventBytes, extraBytes, refuse, weightOf } from "@quorate/state";
import type { Node } from "./logic/ports.ts";
import { untilBroken } from "./streams.ts";

/** Watches and waits for a lease are calls too, and stay for seconds. */
export const maxCallsInFlight = 16_384;
const maxWriteBytesInFlight = 64 * 1024 * 1024;
/** A row is about 2 KiB at most, and values count as more rows. This keeps a message within the limit between services. */
const maxRowsInMessage = 4096;
const rowBytes = 2048;
/** Calls that only wait must leave room for renewals and roster changes. */
const parking = new Set<Call["kind"]["case"]>(["watch", "awaitTurn", "awaitTurns", "awaitAssignment"]);

interface Outgoing {
  readonly answers: Answer[];
  readonly notice: Notice | undefined;
}

/** One authority's stream: its calls run at once, and whatever is ready goes back in one message. */
export class ControlStream {
  readonly #node: Pick<Node, "call" | "subscribe">;
  // `#unanswered` bounds it, so that no answer is ever dropped.
  readonly #queue = new SendQueue<Answer | "notice">({
    limit: Number.POSITIVE_INFINITY,
    batchLimit: maxRowsInMessage,
    weigh: rowsOf,
  });
  readonly #unsubscribe: () => void;
  /** Only the newest is worth sending. */
  #notice: Notice | undefined;
  /** Calls whose answer is not yet on its way. */
  #unanswered = 0;
  #writeBytes = 0;

  constructor(node: Pick<Node, "call" | "subscribe">) {
    this.#node = node;
    this.#unsubscribe = node.subscribe((notice) => {
      if (!this.#notice) this.#queue.push("notice");
      this.#notice = notice;
    });
  }

  /** Runs the calls until the authority leaves, or has left so many refusals unread that it is cut off. */
  async serve(requests: AsyncIterable<ControlRequest>): Promise<void> {
    for await (const { calls } of untilBroken(requests)) {
      if (this.#unanswered >= 4 * maxCallsInFlight) break;
      for (const call of calls) this.#start(call);
    }
    this.finish();
  }

  /** `check` runs before each message, and ends the stream if it throws. */
  outgoing(check: () => void): AsyncGenerator<Outgoing> {
    return this.#queue.messages((items) => {
      check();
      const answers = items.filter((item) => item !== "notice");
      const notice = this.#notice;
      this.#notice = undefined;
      this.#unanswered -= answers.length;
      return { answers, notice };
    });
  }

  /** Ends the stream after the answers that are ready. */
  finish(): void {
    this.#unsubscribe();
    this.#queue.close();
  }

  #start(call: Call): void {
    const bytes = call.kind.case === "write" ? call.kind.value.length : 0;
    const room = parking.has(call.kind.case) ? maxCallsInFlight / 2 : maxCallsInFlight;
    if (++this.#unanswered > room || this.#writeBytes + bytes > maxWriteBytesInFlight) {
      const refusal = refuse("OVERLOADED", "the node has too many calls in flight from this authority: retry shortly");
      this.#queue.push(create(AnswerSchema, { id: call.id, kind: { case: "refusal", value: refusal } }));
      return;
    }
    this.#writeBytes += bytes;
    void this.#node.call(call).then((answer) => {
      this.#writeBytes -= bytes;
      this.#queue.push(answer);
    });
  }
}

function rowsOf(item: Answer | "notice"): number {
  if (item === "notice") return 1;
  const { kind } = item;
  switch (kind.case) {
    case "results":
      return weightOf(kind.value.results) - kind.value.results.length + rowsIn(kind.value.results, extraBytes);
    case "keys":
      return 1 + kind.value.ownerships.length;
    case "leases":
      return rowsIn(kind.value.leases, ({ value }) => value.length);
    case "records":
      return rowsIn(kind.value.records, ({ value }) => value.length);
    case "groups":
      return 1 + kind.value.groups.length;
    case "group":
      return kind.value.workers.length + rowsIn(kind.value.partitions, checkpointBytes);
    case "assignment":
      return rowsIn(kind.value.changes, checkpointBytes);
    case "presences":
      return 1 + kind.value.presences.length;
    case "tokens":
      return 1 + kind.value.tokens.length;
    case "turns":
      return 1 + Math.ceil(((kind.value.news?.granted.length ?? 0) + (kind.value.news?.lost.length ?? 0)) / 200);
    case "events":
      return rowsIn(kind.value.events, eventBytes);
    case "view":
      return 64 * (1 + kind.value.rosters.length) + kind.value.holders.length;
    default:
      return 1;
  }
}

function rowsIn<Row>(rows: readonly Row[], bytesOf: (row: Row) => number): number {
  return 1 + rows.length + Math.floor(rows.reduce((sum, row) => sum + bytesOf(row), 0) / rowBytes);
}

function checkpointBytes({ checkpoint }: Partition): number {
  return checkpoint?.length ?? 0;
}
