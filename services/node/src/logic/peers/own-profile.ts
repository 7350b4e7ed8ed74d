import { create } from "@bufbuild/protobuf";
import { IntroductionSchema, type Profile, ProfileSchema } from "@quorate/api/internal/v1/peer";
import { type MemberId, seatOf } from "@quorate/raft";
import { memberOf, newestClusterVersion } from "@quorate/state";
import type { Digests } from "../agreement/digests.ts";
import { reseatAdvice } from "../own-disk.ts";
import type { Link } from "../ports.ts";
import type { Replica } from "../replica.ts";
import type { Links } from "./links.ts";
import type { Reachability } from "./reachability.ts";

/** What this node says of itself, to peers and to authorities. */
export class OwnProfile {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #digests: Digests;
  readonly #reachability: Reachability;
  #recoveryProblem = "rebuilt from a peers file, and looking for the other nodes in it";
  #mistakenForOldDisk = false;

  constructor(replica: Replica, links: Links, digests: Digests, reachability: Reachability) {
    this.#replica = replica;
    this.#links = links;
    this.#digests = digests;
    this.#reachability = reachability;
  }

  /** Why this node is not ready. Empty if it is. */
  problem(): string {
    const { identity, lifecycle, raft } = this.#replica;
    switch (lifecycle.kind) {
      case "stopped":
        return "stopping";
      case "switching":
        return "writing a new identity";
      case "recovering":
        return this.#recoveryProblem;
      case "superseded":
        return `shut out by a recovery (generation ${lifecycle.generation}): empty its data directory to use it again`;
      case "retired":
        return "removed from the roster: empty its data directory to use it again";
      case "diverged":
        return `its state differed from the majority's at index ${lifecycle.index}: run \`quorate member reseat ${identity.name}\``;
      case "blank":
        return "blank: waiting for bootstrap, or to be added to a cluster";
      case "serving":
        if (seatOf(raft.configuration, identity))
          return this.#reachability.problem() || (raft.leader ? "" : "no leader");
        if (!this.#isUnseated) return "not in the roster yet, or still catching up with it";
        return `the roster has another disk under this name: ${reseatAdvice(identity.name)}`;
    }
  }

  get #isUnseated(): boolean {
    const { raft, identity } = this.#replica;
    return (
      this.#mistakenForOldDisk || (!raft.leader && raft.configuration.seats.some(({ name }) => name === identity.name))
    );
  }

  profile(): Profile {
    const { identity, settings, ports, raft, state } = this.#replica;
    const { address, softwareVersion, zone, controlEndpoint } = settings;
    return create(ProfileSchema, {
      identity,
      address,
      softwareVersion,
      maxClusterVersion: newestClusterVersion,
      clusterVersion: state.roster.clusterVersion,
      zone,
      controlEndpoint,
      certificateExpiryMs: BigInt(ports.certificateExpiry()),
      snapshotIndex: BigInt(raft.snapshotIndex),
      digests: this.#digests.recent,
      problem: this.problem(),
    });
  }

  /** A leader of its generation has addressed this node by its name, and this disk. */
  calledAs(disk: string): void {
    this.#mistakenForOldDisk = disk !== this.#replica.identity.disk;
  }

  /** Says why a rebuilt node is still waiting. */
  reportRecovery(cause: string): void {
    const problem = `recovery: ${cause}`;
    if (problem === this.#recoveryProblem) return;
    this.#recoveryProblem = problem;
    this.#replica.ports.log.warn({}, problem);
    this.#replica.wake();
  }

  introduce(link: Link, to: MemberId, { id = 0n, mistakenFor = "" } = {}): void {
    const { roster, retiredDisks } = this.#replica.state;
    const youAreSeated = memberOf(roster, to.name)?.disk === to.disk;
    // A state that is known to be wrong must not cost another node its seat.
    const youAreRetired = retiredDisks.has(to.disk) && this.#replica.identity.divergedAt === 0n;
    const about = { id, mistakenFor, profile: this.profile(), youAreSeated, youAreRetired };
    this.#links.send(link, to, { case: "introduction", value: create(IntroductionSchema, about) });
  }
}
