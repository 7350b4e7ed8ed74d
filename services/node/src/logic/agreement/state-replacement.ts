import type { MemberId } from "@quorate/raft";
import type { Links } from "../peers/links.ts";
import type { Replica } from "../replica.ts";
import { fetchSnapshot } from "../snapshots/fetch.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";

/**
 * A node whose state diverged keeps it until it is reseated, and then takes the leader's snapshot in its place.
 * Raft alone would only append to the log, which is not what is wrong.
 */
export class StateReplacement {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #snapshots: Snapshots;
  #busy = false;

  constructor(replica: Replica, links: Links, snapshots: Snapshots) {
    this.#replica = replica;
    this.#links = links;
    this.#snapshots = snapshots;
  }

  /** A leader has addressed this node by its present disk. */
  seatedBy(leader: MemberId): void {
    const { lifecycle } = this.#replica;
    if (lifecycle.kind !== "diverged" || this.#busy) return;
    this.#busy = true;
    this.#replica.spawn(this.#replace(leader, lifecycle.index).then(() => (this.#busy = false)));
  }

  async #replace(leader: MemberId, divergedAt: bigint): Promise<void> {
    const replica = this.#replica;
    const source = { from: leader, link: () => this.#links.from(leader.name) };
    const link = source.link();
    const index = Number((link && (await this.#links.hello(link)))?.profile?.snapshotIndex ?? 0);
    // The leader takes a new snapshot when it hears of this node's state. An older one was never compared.
    if (index < divergedAt) return;
    const fetched = await fetchSnapshot(replica, this.#links, { ...source, index });
    if (!fetched) return;
    if (replica.lifecycle.kind !== "diverged") return this.#snapshots.discard(fetched.snapshot);
    await this.#snapshots.startFrom(fetched, { ...replica.identity, divergedAt: 0n });
    replica.ports.log.info({ index, from: leader.name }, "installed a snapshot in place of the state that differed");
  }
}
