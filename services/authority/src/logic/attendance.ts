import { create } from "@bufbuild/protobuf";
import { AwaitTurnsSchema } from "@quorate/api/internal/v1/control";
import { BatchSchema } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import { type PresenceNews, PresenceNewsSchema, type Result } from "@quorate/api/v1/ownership";
import { sleep } from "@quorate/runtime/conditions";
import { askLeader } from "./ask-leader.ts";
import type { Attendance, Caller } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import type { Writes } from "./writes.ts";

/** The leader answers after a second even with no grant, which shows the client that a leader is behind this stream. */
const pollMs = 1250;
const pauseMs = 100;
/** Time for a client that has only moved to another connection to renew its presence there. */
const graceMs = 300;
const vacateMs = 5000;

interface Attended {
  /** The last renewal that went through this connection. */
  renewal: bigint;
  followed: boolean;
}

/** Looks after the presences that wait in line through one connection. */
export class ConnectionAttendance implements Attendance {
  readonly #cluster: Cluster;
  readonly #writes: Writes;
  readonly #caller: Caller;
  readonly #tell: (news: PresenceNews) => Promise<void> | void;
  readonly #attended = new Map<bigint, Attended>();
  #phase: "open" | "stopped" | "left" = "open";

  constructor(cluster: Cluster, writes: Writes, caller: Caller, tell: (news: PresenceNews) => Promise<void> | void) {
    this.#cluster = cluster;
    this.#writes = writes;
    this.#caller = { ...caller, traceparent: "", signal: undefined };
    this.#tell = tell;
  }

  saw(results: readonly Result[]): void {
    for (const { news } of results) {
      if (!news?.waiting) continue;
      const known = this.#attended.get(news.presence);
      const attended = known ?? { renewal: 0n, followed: false };
      if (news.renewal > attended.renewal) attended.renewal = news.renewal;
      this.#attended.set(news.presence, attended);
      if (this.#phase === "left" && !known) void this.#vacate(news.presence, attended);
      if (this.#phase === "open" && !attended.followed) void this.#follow(news.presence, attended);
    }
  }

  stop(): void {
    if (this.#phase === "open") this.#phase = "stopped";
  }

  leave(): void {
    if (this.#phase !== "open") return;
    this.#phase = "left";
    for (const [presence, attended] of this.#attended) void this.#vacate(presence, attended);
  }

  /** With no room to wait at the leader, the client hears of its grants from its renewals. */
  async #follow(presence: bigint, attended: Attended): Promise<void> {
    const cluster = this.#cluster;
    const { actor } = this.#caller;
    if (cluster.waits.check(actor)) return;
    cluster.waits.add(actor, 1);
    attended.followed = true;
    for (let afterEpoch = 0n; this.#phase === "open" && !cluster.closed; ) {
      const value = create(AwaitTurnsSchema, { presence, afterEpoch });
      const reply = await askLeader(cluster, { case: "awaitTurns", value }, this.#within(pollMs));
      const ended = reply.case === "refusal" && reply.value.reason === Reason.PRESENCE_ENDED;
      const news = ended ? create(PresenceNewsSchema, { presence }) : reply.case === "turns" && reply.value.news;
      if (this.#phase !== "open") break;
      if (reply.case === "turns") afterEpoch = reply.value.throughEpoch;
      await (news ? this.#tell(news) : sleep(cluster.ports.clock, pauseMs));
      if (!ended && !(news && news.waiting === 0 && news.renewal >= attended.renewal)) continue;
      this.#attended.delete(presence);
      break;
    }
    cluster.waits.add(actor, -1);
  }

  async #vacate(id: bigint, attended: Attended): Promise<void> {
    await sleep(this.#cluster.ports.clock, graceMs);
    this.#attended.delete(id);
    await this.#writes.send(create(BatchSchema, { vacate: { id, stamp: attended.renewal } }), this.#within(vacateMs));
  }

  #within(ms: number): Caller {
    return { ...this.#caller, deadline: this.#cluster.now() + ms };
  }
}
