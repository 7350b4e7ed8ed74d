import type { Introduction } from "@quorate/api/internal/v1/peer";
import type { Identity, Peer, Recovery } from "@quorate/api/storage/v1/identity";
import { sameAddress } from "@quorate/policy";
import { beginGeneration, configurationOf, recoveredRoster, toPages } from "@quorate/state";
import type { Introductions } from "../peers/introductions.ts";
import type { Links } from "../peers/links.ts";
import type { Replica } from "../replica.ts";
import { type Fetched, fetchSnapshot } from "../snapshots/fetch.ts";
import { baseOf } from "../snapshots/format.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import { storeChunks } from "../snapshots/store.ts";
import { countEntries } from "./survey.ts";
import { furthest, nextGeneration, type Survivor, whyWait } from "./survivors.ts";

/**
 * Brings a rebuilt node into the new generation. Survivors' logs may conflict, so none of them is
 * trusted to Raft: one founder picks one state, and every other node takes a copy of it.
 */
export class Convergence {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #introductions: Introductions;
  readonly #snapshots: Snapshots;

  constructor(replica: Replica, links: Links, introductions: Introductions, snapshots: Snapshots) {
    this.#replica = replica;
    this.#links = links;
    this.#introductions = introductions;
    this.#snapshots = snapshots;
  }

  async run(): Promise<void> {
    const replica = this.#replica;
    const { name, address } = replica.settings;
    const listed = replica.identity.recovery?.peers.find((peer) => peer.name === name)?.address;
    // Not an error, since a proxy or another name may lead here. A lone survivor would never notice a typo.
    if (listed && !sameAddress(listed, address)) {
      replica.ports.log.warn({ listed, address }, "the peers file gives this node another address than it advertises");
    }
    while (replica.identity.recovery && !replica.stopped) {
      await this.#attempt(replica.identity.recovery);
      await replica.until(() => !replica.identity.recovery, replica.now() + replica.settings.heartbeatMs);
    }
  }

  async #attempt(recovery: Recovery): Promise<void> {
    const { identity } = this.#replica;
    const greet = async (peer: Peer): Promise<Survivor & { introduction?: Introduction | undefined }> => {
      if (peer.name === identity.name) return { peer, identity };
      const introduction = await this.#introductions.hello(peer.address);
      return { peer, introduction, identity: introduction?.profile?.identity };
    };
    const survivors = await Promise.all(recovery.peers.map(greet));
    if (this.#replica.stopped) return;

    const founded = survivors.find(
      (other) =>
        other.introduction?.youAreSeated &&
        !other.identity?.recovery &&
        other.identity?.foundedFrom === recovery.digest,
    );
    if (founded) {
      const fetched = await this.#fetch(founded, founded.introduction?.profile?.snapshotIndex ?? 0n);
      if (fetched) await this.#enter(fetched, recovery);
      return;
    }
    const founder = recovery.peers.find((peer) => !peer.nonVoter)?.name;
    const cause = whyWait(survivors, recovery.digest, identity.generation);
    if (cause) this.#report(cause);
    else if (founder !== identity.name) this.#report(`waiting for ${founder} to found the new generation`);
    else await this.#found(survivors, recovery);
  }

  async #found(survivors: readonly Survivor[], recovery: Recovery): Promise<void> {
    const replica = this.#replica;
    const { clock, disk, random, tracer } = replica.ports;
    const source = furthest(survivors);
    const offered = source?.identity?.recovery;
    if (!source?.identity || !offered) return;
    this.#report(`founding the new generation from the state of ${source.peer.name}`);
    const fetched =
      source.peer.name === replica.identity.name ? undefined : await this.#fetch(source, offered.lastIndex);
    if (fetched) await disk.commit({ dropSnapshots: [fetched.snapshot.id] });
    else if (source.peer.name !== replica.identity.name) return;
    const state = fetched?.state ?? replica.state;

    const generation = nextGeneration(survivors, clock.wall());
    const diskOf = (name: string): string => survivors.find(({ peer }) => peer.name === name)?.identity?.disk ?? "";
    const roster = recoveredRoster(state, recovery.peers, diskOf);
    const position = { index: Number(offered.lastIndex) + 1, term: Number(offered.lastTerm) + 1 };
    const head = state.records.newest;
    const detail = `from ${source.peer.name}, with ${countEntries(offered.uncommitted)} past its commit index; continues record ${head?.sequence} (${head?.hash})`;
    const span = tracer.root("recovery.found", {
      always: true,
      attributes: { "quorate.member": replica.identity.name },
    });
    beginGeneration(state, {
      generation,
      roster,
      position,
      detail,
      timeMs: clock.wall(),
      traceparent: span.traceparent,
    });

    const entry = { ...position, data: new Uint8Array(), configuration: configurationOf(roster) };
    const identity = { ...source.identity, generation };
    const about = { id: random.id(), identity, base: { ...position, configuration: entry } };
    const snapshot = await storeChunks(disk, toPages(state, replica.settings.snapshotChunkRows), about);
    await this.#enter({ snapshot, state }, recovery);
    span.end();
  }

  async #enter({ snapshot, state }: Fetched, { digest }: Recovery): Promise<void> {
    const replica = this.#replica;
    const { clusterId, generation } = snapshot;
    const identity: Identity = { ...replica.identity, clusterId, generation, recovery: undefined, foundedFrom: digest };
    const base = baseOf(snapshot);
    const hardState = { term: base.term, vote: "", commit: base.index };
    const durable = { hardState, snapshot: base, entries: [] };
    this.#snapshots.replaceAll(snapshot);
    await replica.become(identity, { ...this.#snapshots.install(), hardState }, { durable, state });
    replica.ports.log.info({ generation: String(generation), index: base.index }, "entered the new generation");
  }

  async #fetch({ peer, identity }: Survivor, index: bigint): Promise<Fetched | undefined> {
    if (!identity) return undefined;
    const source = { from: identity, index: Number(index), link: () => this.#links.to(peer.address) };
    const fetched = await fetchSnapshot(this.#replica, this.#links, source);
    // The node may have moved on, or been rebuilt again, since it introduced itself.
    const expected = fetched?.snapshot.generation === identity.generation;
    if (fetched && !expected) await this.#replica.ports.disk.commit({ dropSnapshots: [fetched.snapshot.id] });
    return expected ? fetched : undefined;
  }

  #report(cause: string): void {
    const problem = `recovery: ${cause}`;
    if (problem === this.#introductions.recoveryProblem) return;
    this.#introductions.recoveryProblem = problem;
    this.#replica.ports.log.warn({}, problem);
    this.#replica.wake();
  }
}
