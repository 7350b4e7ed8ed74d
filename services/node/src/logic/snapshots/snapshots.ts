import { create } from "@bufbuild/protobuf";
import { ChunkSchema, type Fetch } from "@quorate/api/internal/v1/peer";
import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Snapshot } from "@quorate/api/storage/v1/snapshot";
import { type Entry, invariant, type MemberId, type Seat, sizeOf } from "@quorate/raft";
import type { Transaction } from "@quorate/storage/disk";
import type { Links } from "../peers/links.ts";
import type { Sightings } from "../peers/sightings.ts";
import type { Link } from "../ports.ts";
import type { Replica } from "../replica.ts";
import { type Fetched, fetchSnapshot } from "./fetch.ts";
import { baseOf, freezeState } from "./format.ts";
import { storeChunks } from "./store.ts";

/** Two, so that damage to the newest is survivable; more while a member still needs an older one. */
const snapshotCount = { least: 2, most: 4 };
/** A snapshot that keeps being fetched from its start may be damaged, so a new one is taken. */
const maxFetches = 8;
/** Quorate 0.1 cut chunks by rows, and one near the limit of a message would break the link that carried it. */
const maxSentBytes = 8 << 20;

export interface StoredSnapshots {
  readonly usable: readonly Snapshot[];
  readonly unusable: readonly Snapshot[];
}

/** Takes, serves and installs a node's snapshots, one job at a time. */
export class Snapshots {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #sightings: Sightings;
  /** Newest first. */
  #usable: readonly Snapshot[];
  #garbage: readonly Snapshot[];
  #logBytes = 0;
  #fetches = 0;
  /** A member needs a snapshot that cannot be sent. It is offered another only once the log starts after that one. */
  #unsendable = false;
  #busy = false;

  constructor(replica: Replica, links: Links, sightings: Sightings, { usable, unusable }: StoredSnapshots) {
    this.#replica = replica;
    this.#links = links;
    this.#sightings = sightings;
    this.#usable = usable;
    this.#garbage = unusable;
  }

  applied(entry: Entry): void {
    this.#logBytes += sizeOf(entry);
  }

  turned(): void {
    const replica = this.#replica;
    if (this.#busy || !replica.serving) return;
    const wanted = replica.raft.wantedSnapshot;
    // Waiting for a log as large as the state keeps the cost of snapshots in proportion to the writes.
    const due = this.#logBytes > Math.max(replica.settings.snapshotLogBytes, Number(this.#usable[0]?.bytes ?? 0));
    const stuck = this.#unsendable || this.#fetches >= maxFetches;
    if (!wanted && !due && !stuck && !this.#awaitedByDiverged()) return;
    this.#busy = true;
    const job = wanted ? this.#fetch(wanted.from, wanted.index) : this.#take();
    replica.spawn(job.then(() => (this.#busy = false)));
  }

  async serve({ id, index, chunk }: Fetch, link: Link, to: MemberId): Promise<void> {
    const snapshot = this.#usable.find((usable) => usable.index === index);
    if (chunk === 0 && snapshot) this.#fetches++;
    const stored = snapshot && (await this.#replica.ports.disk.readChunk(snapshot.id, chunk));
    const data = stored && stored.length <= maxSentBytes ? stored : undefined;
    if (snapshot && stored && !data) this.#unsendable ||= this.#usable.includes(snapshot);
    this.#links.send(link, to, { case: "chunk", value: create(ChunkSchema, data ? { id, snapshot, data } : { id }) });
  }

  /** The write that makes the newest snapshot all that the node holds. */
  install(): Transaction {
    return this.#addNewest(Number.POSITIVE_INFINITY);
  }

  /** Outside Raft: the node becomes this identity, with this snapshot and nothing else, in one write. */
  startFrom({ snapshot, state }: Fetched, identity: Identity): Promise<void> {
    const base = baseOf(snapshot);
    const hardState = { term: base.term, vote: "", commit: base.index };
    const durable = { hardState, snapshot: base, entries: [] };
    this.#replaceAll(snapshot);
    return this.#replica.become(identity, { ...this.install(), hardState }, { durable, state });
  }

  /** Drops the chunks of a snapshot that was never added. */
  async discard({ id }: Snapshot): Promise<void> {
    if (!this.#replica.stopped) await this.#replica.ports.disk.commit({ dropSnapshots: [id] });
  }

  #replaceAll(snapshot: Snapshot): void {
    this.#garbage = [...this.#garbage, ...this.#usable];
    this.#usable = [snapshot];
    this.#logBytes = 0;
  }

  /** A member whose state diverged takes only a snapshot from after that. */
  #awaitedByDiverged(): boolean {
    const { raft, applied, current } = this.#replica;
    const awaits = (seat: Seat): boolean => {
      const divergedAt = this.#sightings.of(seat)?.profile.identity?.divergedAt ?? 0n;
      return divergedAt > raft.snapshotIndex && divergedAt <= applied;
    };
    return current && raft.configuration.seats.some(awaits);
  }

  async #take(): Promise<void> {
    const replica = this.#replica;
    const { raft, state, identity, settings, ports } = replica;
    const start = replica.now();
    const base = raft.log.baseAt(replica.applied);
    const { format, chunks } = freezeState(state, settings.snapshotChunkRows);
    this.#logBytes = 0;
    this.#fetches = 0;
    const about = { id: ports.random.id(), identity, base };
    const snapshot = await storeChunks(ports.disk, { format, chunks: this.#whileRunning(chunks) }, about);
    if (!(await this.#logIsDurable(base.index)) || replica.state !== state) return this.discard(snapshot);
    const all = [snapshot, ...this.#usable];
    let count = snapshotCount.least;
    while (count < snapshotCount.most && Number(all[count - 1]?.index ?? 0) > raft.oldestNeeded) count++;
    if (this.#unsendable) count = 1;
    this.#unsendable = false;
    this.#usable = all.slice(0, count);
    this.#garbage = [...this.#garbage, ...all.slice(count)];
    const through = all.length > 1 ? Number(this.#usable.at(-1)?.index) : 0;
    await ports.disk.commit(this.#addNewest(through));
    raft.compact(base, through);
    const ms = Math.round(replica.now() - start);
    ports.log.info({ index: base.index, bytes: Number(snapshot.bytes), ms }, "took a snapshot");
  }

  async #fetch(from: MemberId, index: number): Promise<void> {
    const replica = this.#replica;
    const { ports } = replica;
    const fetched = await fetchSnapshot(replica, this.#links, { from, index, link: () => this.#links.from(from.name) });
    if (!fetched) {
      await replica.until(() => false, replica.now() + replica.settings.heartbeatMs);
      return;
    }
    const base = baseOf(fetched.snapshot);
    invariant(base.index === index, "a fetched snapshot is the one asked for");
    if (!replica.restore(base, fetched.state)) return this.discard(fetched.snapshot);
    this.#replaceAll(fetched.snapshot);
    if (await this.#logIsDurable(index)) ports.log.info({ index, from: from.name }, "installed a snapshot");
  }

  /** An entry can apply before this node has stored it, and a snapshot must not get ahead of the log. */
  async #logIsDurable(index: number): Promise<boolean> {
    const replica = this.#replica;
    const settled = (): boolean => !replica.serving || replica.raft.durableIndex >= index;
    while (!settled()) await replica.until(settled, replica.now() + 60_000);
    return replica.serving;
  }

  #addNewest(compactThrough: number): Transaction {
    const dropSnapshots = this.#garbage.map(({ id }) => id);
    this.#garbage = [];
    return { dropSnapshots, addSnapshot: this.#usable[0], compactThrough };
  }

  *#whileRunning(pages: Iterable<Uint8Array>): Generator<Uint8Array> {
    for (const page of pages) {
      if (this.#replica.stopped) return;
      yield page;
    }
  }
}
