import { create } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import { WatchRequestSchema, type WatchResponse } from "@quorate/api/v1/ownership";
import { askLeader, refusalOf } from "../ask-leader.ts";
import type { Refusable } from "../authority.ts";
import type { Cluster } from "../cluster.ts";

/** Together they outlast an election. There are two so that a pause of this process is not taken for the leader's. */
const patienceMs = { first: 2000, second: 1000 };

export interface Confirmed {
  /** No change that was acknowledged before the question has a higher one. */
  readonly revision: bigint;
  readonly lineage: string;
}

/** What a feed asks of the leader. It uses only questions that a node of cluster version 1 answers. */
export class LeaderSource {
  readonly #cluster: Cluster;
  #waiting: ((answer: Refusable<Confirmed>) => void)[] = [];
  #confirming = false;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** Names the cluster and its generation. Events of two lineages must never meet. */
  get lineage(): string {
    return `${this.#cluster.id}/${this.#cluster.generation}`;
  }

  /** Has a quorum confirm the leader, after this call. Calls that come during one question share the next. */
  confirm(): Promise<Refusable<Confirmed>> {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      if (!this.#confirming) void this.#confirmAll();
    });
  }

  /** The next events of every prefix. The leader waits some seconds for the first. */
  eventsAfter(revision: bigint, signal: AbortSignal): Promise<Refusable<WatchResponse>> {
    return this.#ask(revision, Number.POSITIVE_INFINITY, signal);
  }

  async #confirmAll(): Promise<void> {
    this.#confirming = true;
    while (this.#waiting.length > 0) {
      const asking = this.#waiting.splice(0);
      const { lineage } = this;
      let answer = await this.#ask(undefined, patienceMs.first);
      if (answer.refusal?.reason === Reason.NO_LEADER) answer = await this.#ask(undefined, patienceMs.second);
      if (answer.refusal) for (const resolve of asking.concat(this.#waiting.splice(0))) resolve(answer);
      else if (lineage !== this.lineage) this.#waiting = asking.concat(this.#waiting);
      else for (const resolve of asking) resolve({ value: { revision: answer.value.revision, lineage } });
    }
    this.#confirming = false;
  }

  async #ask(afterRevision: bigint | undefined, ms: number, signal?: AbortSignal): Promise<Refusable<WatchResponse>> {
    const value = create(WatchRequestSchema, { afterRevision });
    const caller = { actor: "", deadline: this.#cluster.now() + ms, traceparent: "", signal };
    const reply = await askLeader(this.#cluster, { case: "watch", value }, caller);
    return reply.case === "events" ? { value: reply.value } : { refusal: refusalOf(reply) };
  }
}
