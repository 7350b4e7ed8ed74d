import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Head, ReadRecordsResponse } from "@quorate/api/internal/v1/audit";
import type { Record } from "@quorate/api/v1/audit";
import { Conditions } from "@quorate/runtime/conditions";
import type { World } from "@quorate/runtime/ports";
import { clusterVersionOf } from "@quorate/state";
import { extendChain } from "./chain.ts";
import { enterGeneration } from "./generation.ts";
import type { Histories } from "./histories.ts";
import { split } from "./row.ts";
import type { Store } from "./store.ts";

/** A node's FeedService. */
export interface Feed {
  read(afterSequence: bigint, waitMs: number): Promise<ReadRecordsResponse>;
  /** Fails any read that is open. */
  close(): void;
}

export interface FollowerPorts extends Omit<World, "random"> {
  open(address: string): Feed;
  stored(records: readonly Record[]): void;
  writeFailed(error: Error): void;
}

type Standing =
  | "followed"
  | "unreachable"
  | "not current"
  | "of another cluster"
  | "of an older generation"
  | "of a cluster version that this sink does not support";

function standingAfter(error: unknown): Standing {
  const turnedAway = ConnectError.from(error).code === Code.FailedPrecondition;
  return turnedAway ? "of a cluster version that this sink does not support" : "unreachable";
}

interface Source {
  readonly feed: Feed;
  standing?: Standing;
  /** As of the last read: empty if that failed or the node is blank, and absent before the first. */
  clusterId?: string;
}

const pollMs = 2000;
const retryMs = 500;
/** A span this late would only be dropped by the collector, and a sink that starts empty would send thousands. */
const spanAgeMs = 3_600_000;

/**
 * Copies the cluster's committed records into the store. It reads from every node at once and takes each record
 * from whichever has it first, so that no dead or slow node holds a record up.
 */
export class Follower {
  readonly #histories: Histories;
  readonly #seeds: readonly string[];
  readonly #ports: FollowerPorts;
  readonly #conditions: Conditions;
  readonly #sources = new Map<string, Source>();
  readonly #closing = new AbortController();
  #turn: Promise<unknown> = Promise.resolve();
  #newest = 0n;
  #nudges = 0;
  #rewinding = false;

  constructor(histories: Histories, seeds: readonly string[], ports: FollowerPorts) {
    this.#histories = histories;
    this.#seeds = seeds;
    this.#ports = ports;
    this.#conditions = new Conditions(ports.clock);
    this.#connect();
  }

  get #store(): Store {
    return this.#histories.followed;
  }

  /** How many records the furthest node was last seen to have beyond the cursor. */
  get lag(): number {
    return Math.max(0, Number(this.#newest - this.#store.state().cursor));
  }

  get followed(): Feed[] {
    return [...this.#sources.values()].filter(({ standing }) => standing === "followed").map(({ feed }) => feed);
  }

  /** Waits for the store to hold `head`. With `patient`, the time starts again whenever the store gets closer. */
  async reach(head: Head | undefined, ms: number, patient = false): Promise<void> {
    const closed = (): boolean => this.#closing.signal.aborted;
    const reached = (): boolean => {
      if (!head || closed()) return true;
      const { generation, cursor } = this.#store.state();
      return generation > head.generation || (generation === head.generation && cursor >= head.sequence);
    };
    if (reached()) return;
    this.#nudges += 1;
    this.#conditions.check();
    for (;;) {
      const before = this.#store.state().cursor;
      if (await this.#conditions.until(reached, this.#ports.clock.now() + ms)) return;
      if (!patient || (!this.#rewinding && this.#store.state().cursor === before)) return;
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const { feed } of this.#sources.values()) feed.close();
    this.#sources.clear();
    this.#conditions.check();
    await this.#turn;
  }

  /** The seeds stay, because after a recovery they may be the only addresses that are still right. */
  #connect(): void {
    const wanted = new Set([...this.#seeds, ...split(this.#store.state().addresses)]);
    for (const [address, { feed }] of this.#sources) {
      if (wanted.has(address)) continue;
      this.#sources.delete(address);
      feed.close();
    }
    for (const address of wanted) {
      if (this.#sources.has(address)) continue;
      const source = { feed: this.#ports.open(address) };
      this.#sources.set(address, source);
      void this.#follow(address, source);
    }
  }

  async #follow(address: string, source: Source): Promise<void> {
    const { clock, log } = this.#ports;
    const dropped = (): boolean => this.#sources.get(address) !== source;
    while (!dropped()) {
      const nudges = this.#nudges;
      const standing = await this.#read(source, dropped).catch((error: Error) => {
        if (!dropped()) this.#ports.writeFailed(error);
        return undefined;
      });
      if (dropped()) return;
      if (standing && standing !== source.standing) {
        log[standing.startsWith("of ") ? "warn" : "info"]({ node: address }, `a node is ${standing}`);
        source.standing = standing;
      }
      if (standing === "followed") continue;
      await this.#conditions.until(() => dropped() || this.#nudges !== nudges, clock.now() + retryMs);
    }
  }

  async #read(source: Source, dropped: () => boolean): Promise<Standing> {
    const after = this.#store.state().cursor;
    // A node that is back may be in a new generation, with a head below the cursor: it must answer at once.
    const page = await source.feed.read(after, source.standing === "followed" ? pollMs : 0).catch(standingAfter);
    source.clusterId = typeof page === "string" ? "" : page.clusterId;
    const taken = this.#turn.then(() =>
      typeof page === "string" ? page : dropped() ? "unreachable" : this.#take(page, after),
    );
    this.#turn = taken.catch(() => {});
    return taken;
  }

  /** Pages are taken one at a time. */
  async #take(page: ReadRecordsResponse, after: bigint): Promise<Standing> {
    const state = this.#store.state();
    if (page.clusterId === "") return "not current";
    const stranger = state.cluster_id !== "" && page.clusterId !== state.cluster_id;
    if (stranger && !(page.generation > state.generation && this.#isGone(state.cluster_id)))
      return "of another cluster";
    if (page.generation < state.generation) return "of an older generation";
    if (!page.current) {
      if (state.addresses === "") this.#learn(page.addresses);
      return "not current";
    }
    if (page.generation > state.generation) {
      await this.#enter(page);
      return this.#closing.signal.aborted ? "unreachable" : this.#take(page, after);
    }

    this.#store.followVersion(clusterVersionOf(page));
    const { cursor } = this.#store.state();
    if (page.headSequence > this.#newest) this.#newest = page.headSequence;
    const unread = page.records.filter(({ sequence }) => sequence > cursor);
    if (after <= cursor && unread.length > 0) this.#append(unread);
    if (page.headSequence >= this.#newest) this.#learn(page.addresses);
    this.#conditions.check();
    return "followed";
  }

  /** A cluster that still has a node is never left for a stranger which happens to be at one of its addresses. */
  #isGone(clusterId: string): boolean {
    return [...this.#sources.values()].every(
      (source) => source.clusterId !== undefined && source.clusterId !== clusterId,
    );
  }

  async #enter(page: ReadRecordsResponse): Promise<void> {
    const { clock, log } = this.#ports;
    this.#rewinding = true;
    const made = await enterGeneration(this.#histories, page, clock.wall(), this.#closing.signal).finally(() => {
      this.#rewinding = false;
    });
    this.#newest = 0n;
    log.info({ clusterId: page.clusterId, generation: String(page.generation) }, "following a new generation");
    this.#ports.stored(made);
    this.#connect();
  }

  #append(records: readonly Record[]): void {
    const { clock, tracer } = this.#ports;
    const oldest = clock.wall() - spanAgeMs;
    const spans = records
      .filter(({ time, traceId, spanId }) => traceId && spanId && time && timestampMs(time) >= oldest)
      .filter(({ sequence, hash }) => this.#store.rows("WHERE sequence = ? AND hash = ?", sequence, hash).length === 0)
      .map(({ traceId, spanId, term, index, sequence }) =>
        tracer.child("audit.store", `00-${traceId}-${spanId}-01`, {
          "raft.term": Number(term),
          "raft.index": Number(index),
          "audit.sequence": Number(sequence),
        }),
      );
    const fresh = extendChain(this.#store, records);
    for (const span of spans) span.end();
    this.#ports.stored(fresh);
  }

  #learn(list: readonly string[]): void {
    const addresses = list.filter((address) => address !== "").join();
    if (addresses === "" || addresses === this.#store.state().addresses) return;
    this.#store.setState({ addresses });
    this.#connect();
  }
}
