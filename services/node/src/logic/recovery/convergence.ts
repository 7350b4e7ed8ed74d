import type { Introduction } from "@quorate/api/internal/v1/peer";
import type { Peer, Recovery } from "@quorate/api/storage/v1/identity";
import { sameAddress } from "@quorate/policy";
import { beginGeneration, configurationOf, recoveredRoster } from "@quorate/state";
import type { Links } from "../peers/links.ts";
import type { OwnProfile } from "../peers/own-profile.ts";
import type { Replica } from "../replica.ts";
import { type Fetched, fetchSnapshot } from "../snapshots/fetch.ts";
import { freezeState } from "../snapshots/format.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import { storeChunks } from "../snapshots/store.ts";
import { countEntries } from "./survey.ts";
import { furthest, mayHaveLostWrites, nextGeneration, type Survivor, whyWait } from "./survivors.ts";

/**
 * Brings a rebuilt node into the new generation. Survivors' logs may conflict, so none of them is
 * trusted to Raft: one founder picks one state, and every other node takes a copy of it.
 */
export class Convergence {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #ownProfile: OwnProfile;
  readonly #snapshots: Snapshots;

  constructor(replica: Replica, links: Links, ownProfile: OwnProfile, snapshots: Snapshots) {
    this.#replica = replica;
    this.#links = links;
    this.#ownProfile = ownProfile;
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
    for (let now = replica.lifecycle; now.kind === "recovering"; now = replica.lifecycle) {
      await this.#attempt(now.recovery);
      await replica.until(() => replica.lifecycle !== now, replica.now() + replica.settings.heartbeatMs);
    }
  }

  async #attempt(recovery: Recovery): Promise<void> {
    const { identity } = this.#replica;
    const greet = async (peer: Peer): Promise<Survivor & { introduction?: Introduction | undefined }> => {
      const isSelf = peer.name === identity.name;
      const introduction = isSelf ? undefined : await this.#links.hello(this.#links.to(peer.address));
      const profile = isSelf ? this.#ownProfile.profile() : introduction?.profile;
      const { maxClusterVersion = 0, clusterVersion = 0 } = profile ?? {};
      return { peer, introduction, identity: profile?.identity, maxClusterVersion, clusterVersion };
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
    if (cause) this.#ownProfile.reportRecovery(cause);
    else if (founder !== identity.name)
      this.#ownProfile.reportRecovery(`waiting for ${founder} to found the new generation`);
    else await this.#foundGeneration(survivors, recovery);
  }

  async #foundGeneration(survivors: readonly Survivor[], recovery: Recovery): Promise<void> {
    const replica = this.#replica;
    const { clock, disk, log, random, tracer } = replica.ports;
    const source = furthest(survivors);
    const offered = source?.identity?.recovery;
    if (!source?.identity || !offered) return;
    this.#ownProfile.reportRecovery(`founding the new generation from the state of ${source.peer.name}`);
    const fetched =
      source.peer.name === replica.identity.name ? undefined : await this.#fetch(source, offered.lastIndex);
    if (fetched) await this.#snapshots.discard(fetched.snapshot);
    else if (source.peer.name !== replica.identity.name) return;
    const state = fetched?.state ?? replica.state;

    const generation = nextGeneration(survivors, clock.wall());
    const diskOf = (name: string): string => survivors.find(({ peer }) => peer.name === name)?.identity?.disk ?? "";
    const roster = recoveredRoster(state, recovery.peers, diskOf);
    const position = { index: Number(offered.lastIndex) + 1, term: Number(offered.lastTerm) + 1 };
    const head = state.records.newest;
    const lossy = mayHaveLostWrites(survivors, source.identity);
    const detail = `from ${source.peer.name}, with ${countEntries(offered.uncommitted)} past its commit index; continues record ${head?.sequence} (${head?.hash})`;
    const span = tracer.root("recovery.found", {
      always: true,
      attributes: { "quorate.member": replica.identity.name },
    });
    beginGeneration(state, {
      generation,
      roster,
      position,
      lossy,
      detail,
      timeMs: clock.wall(),
      traceparent: span.traceparent,
    });

    const entry = { ...position, data: new Uint8Array(), configuration: configurationOf(roster) };
    const identity = { ...source.identity, generation };
    const about = { id: random.id(), identity, base: { ...position, configuration: entry } };
    const snapshot = await storeChunks(disk, freezeState(state, replica.settings.snapshotChunkRows), about);
    await this.#enter({ snapshot, state }, recovery);
    if (lossy) log.warn({ keys: state.keys.size }, "writes may have been lost, so every key has a new epoch");
    span.end();
  }

  async #enter(fetched: Fetched, { digest }: Recovery): Promise<void> {
    const { identity, ports } = this.#replica;
    const { clusterId, generation, index } = fetched.snapshot;
    const entered = { clusterId, generation, foundedFrom: digest, recovery: undefined, divergedAt: 0n };
    await this.#snapshots.startFrom(fetched, { ...identity, ...entered });
    ports.log.info({ generation: String(generation), index: Number(index) }, "entered the new generation");
  }

  async #fetch({ peer, identity }: Survivor, index: bigint): Promise<Fetched | undefined> {
    if (!identity) return undefined;
    const source = { from: identity, index: Number(index), link: () => this.#links.to(peer.address) };
    const fetched = await fetchSnapshot(this.#replica, this.#links, source);
    // The node may have moved on, or been rebuilt again, since it introduced itself.
    const expected = fetched?.snapshot.generation === identity.generation;
    if (fetched && !expected) await this.#snapshots.discard(fetched.snapshot);
    return expected ? fetched : undefined;
  }
}
