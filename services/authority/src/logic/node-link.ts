import type { Answer, Call, Notice } from "@quorate/api/internal/v1/control";
import { clusterVersionOf, maxVersionOf } from "@quorate/state";
import type { AuthorityPorts, NodeStream } from "./ports.ts";

export type Question = Call["kind"];
export type Reply = Answer["kind"];

const value = { $typeName: "quorate.internal.v1.Nothing" } as const;
const notSent: Reply = { case: "retry", value };
const noAnswer: Reply = { case: "unknown", value };

/** A stream that has said nothing for this long, although it was asked, is replaced. */
const silenceMs = 3000;
const reopenMs = { first: 50, most: 500 };

/** The control stream to one address, reopened whenever it breaks. */
export class NodeLink {
  readonly address: string;
  /** The last that the node said of itself on the open stream. */
  notice: Notice | undefined;
  /** A stream is being opened, and has neither spoken nor failed. */
  opening = false;
  /** Its first stream is. */
  untried = true;
  readonly #ports: AuthorityPorts;
  readonly #changed: () => void;
  readonly #pending = new Map<bigint, (reply: Reply) => void>();
  #stream: NodeStream | undefined;
  #cancelTimer: (() => void) | undefined;
  #reopenMs = reopenMs.first;
  #heardAt = 0;
  #lastId = 0n;

  constructor(address: string, ports: AuthorityPorts, changed: () => void) {
    this.address = address;
    this.#ports = ports;
    this.#changed = changed;
    this.open();
  }

  get idle(): boolean {
    return this.#pending.size === 0;
  }

  supports(clusterVersion: number): boolean {
    return clusterVersion <= (this.notice?.profile ? maxVersionOf(this.notice.profile) : 1);
  }

  /** Opens the stream now, unless it is open. */
  open(): void {
    if (this.#stream) return;
    const { clock } = this.#ports;
    this.opening = true;
    this.#cancelTimer?.();
    this.#cancelTimer = clock.after(silenceMs, () => this.#broke());
    this.#stream = this.#ports.open(this.address, {
      notice: (notice) => {
        this.#cancelTimer?.();
        this.#heardAt = clock.now();
        this.#reopenMs = reopenMs.first;
        this.opening = false;
        this.untried = false;
        this.notice = notice;
        this.#changed();
      },
      answer: ({ id, kind }) => {
        this.#heardAt = clock.now();
        this.#pending.get(id)?.(kind);
      },
      closed: () => this.#broke(),
    });
  }

  /** The node gets most of the time, so that its own answer at the deadline still arrives. */
  call(kind: Question, timeoutMs: number, traceparent = ""): Promise<Reply> {
    const stream = this.#stream;
    if (!stream || !this.notice || !this.supports(versionIn(kind))) return Promise.resolve(notSent);
    const { clock } = this.#ports;
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const settle = (reply: Reply): void => {
        this.#pending.delete(id);
        cancel();
        resolve(reply);
      };
      const cancel = clock.after(timeoutMs, () => {
        settle(noAnswer);
        if (timeoutMs >= silenceMs && clock.now() - this.#heardAt >= silenceMs) this.#broke();
      });
      this.#pending.set(id, settle);
      const allowed = Math.max(0, Math.floor(timeoutMs * 0.8));
      stream.send({ $typeName: "quorate.internal.v1.Call", id, timeoutMs: allowed, traceparent, kind });
    });
  }

  /** Stops waiting for the calls that are out. */
  abandon(): void {
    for (const settle of this.#pending.values()) settle(noAnswer);
  }

  close(): void {
    this.#cancelTimer?.();
    this.#stream?.close();
    this.#stream = undefined;
    this.notice = undefined;
    this.opening = false;
    this.untried = false;
    this.abandon();
  }

  #broke(): void {
    this.close();
    this.#cancelTimer = this.#ports.clock.after(this.#reopenMs, () => this.open());
    this.#reopenMs = Math.min(2 * this.#reopenMs, reopenMs.most);
    this.#changed();
  }
}

/** An older node would append a roster unread, and it may have come to lead since the roster was reviewed. */
function versionIn(question: Question): number {
  const change =
    question.case === "propose" ? question.value.change : question.case === "found" ? question.value : undefined;
  return change?.roster ? clusterVersionOf(change.roster) : 1;
}
