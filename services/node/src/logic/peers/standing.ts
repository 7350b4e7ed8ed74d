import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Roster } from "@quorate/api/storage/v1/log";
import { noRoster } from "@quorate/state";
import type { Envelope } from "../ports.ts";
import type { Replica } from "../replica.ts";
import type { Links } from "./links.ts";
import type { OwnProfile } from "./own-profile.ts";

/** The ways in which a node gains or loses its place in a cluster. */
export class Standing {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #ownProfile: OwnProfile;
  #roster: Roster = noRoster;

  constructor(replica: Replica, links: Links, ownProfile: OwnProfile) {
    this.#replica = replica;
    this.#links = links;
    this.#ownProfile = ownProfile;
  }

  /** A blank node takes its cluster from the first leader that calls it by name. */
  join({ clusterId, generation }: Envelope): void {
    this.#replica.joinCluster(clusterId, generation);
    this.#replica.ports.log.info({ clusterId }, "called by the leader of a cluster");
  }

  /** Says whether the envelope is from a later generation of this cluster, which shuts this node out. */
  yieldTo({ clusterId, generation }: Envelope): boolean {
    const { identity, lifecycle } = this.#replica;
    const newer = generation > identity.generation && generation > identity.supersededBy;
    if (!newer || clusterId !== identity.clusterId || lifecycle.kind === "recovering") return false;
    this.#change({ supersededBy: generation }, "the cluster was recovered without this node, which now stops serving");
    return true;
  }

  /** Gives up the seat for good, once any handover is done. */
  retire(): void {
    if (!this.#replica.serving || this.#replica.leads()) return;
    this.#change({ retired: true }, "this node was removed from the roster: empty its data directory to use it again");
  }

  /** Under a new disk ID the node neither votes nor counts, until it is reseated. */
  disown(cause: string, fields: Partial<Identity> = {}): void {
    const { identity, ports } = this.#replica;
    this.#change({ ...fields, disk: ports.random.id() }, `${cause}: run \`quorate member reseat ${identity.name}\``);
  }

  /** A removed member gets no more appends, so it may never see its removal commit. The leader tells it. */
  turned(): void {
    const { state, identity } = this.#replica;
    if (state.retiredDisks.has(identity.disk)) this.retire();
    if (state.roster === this.#roster) return;
    for (const member of this.#replica.current ? this.#roster.members : []) {
      if (member.name === identity.name || !state.retiredDisks.has(member.disk)) continue;
      this.#ownProfile.introduce(this.#links.to(member.address), member);
    }
    this.#roster = state.roster;
  }

  #change(fields: Partial<Identity>, warning: string): void {
    this.#replica.ports.log.warn({}, warning);
    this.#replica.spawn(this.#replica.become({ ...this.#replica.identity, ...fields }));
  }
}
