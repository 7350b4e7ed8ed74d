import { create } from "@bufbuild/protobuf";
import { type Progress, type View, ViewSchema } from "@quorate/api/internal/v1/control";
import type { Member } from "@quorate/api/storage/v1/log";
import { Health, Phase } from "@quorate/api/v1/roster";
import { isJoint } from "@quorate/raft";
import {
  describeOutdated,
  maxVersionOf,
  newestClusterVersion,
  payloadOf,
  transitionOf,
  usedBytes,
} from "@quorate/state";
import type { Comparer } from "./agreement/comparer.ts";
import type { ConnectedServices } from "./connected-services.ts";
import type { Proposer } from "./leader/proposer.ts";
import type { Links } from "./peers/links.ts";
import type { Reachability } from "./peers/reachability.ts";
import type { Sightings } from "./peers/sightings.ts";
import type { Replica } from "./replica.ts";

interface Diagnosis {
  readonly health: Health;
  readonly problem: string;
}

const healthy: Diagnosis = { health: Health.HEALTHY, problem: "" };
const unknown: Diagnosis = { health: Health.UNSPECIFIED, problem: "" };
const leaving: Diagnosis = { health: Health.UNSPECIFIED, problem: "it is being removed" };

export interface ObserverParts {
  readonly links: Links;
  readonly reachability: Reachability;
  readonly sightings: Sightings;
  readonly services: ConnectedServices;
  readonly comparer: Comparer;
  readonly proposer: Proposer;
}

/** Puts what this node knows of the cluster into a view. */
export class Observer {
  /** Why the guards refused what automation last proposed, in that term. */
  automationRefusal = { term: 0, message: "" };
  readonly #replica: Replica;
  readonly #parts: ObserverParts;
  /** Since when this leader has found each member healthy whenever it looked. */
  #steady = { term: 0, since: new Map<string, number>() };

  constructor(replica: Replica, parts: ObserverParts) {
    this.#replica = replica;
    this.#parts = parts;
  }

  view(): View {
    const { identity, raft, state, term } = this.#replica;
    const { services, comparer, proposer } = this.#parts;
    const before = this.#steady.term === term ? this.#steady.since : undefined;
    this.#steady = { term, since: new Map() };
    const head = state.records.newest;
    const view = create(ViewSchema, {
      clusterId: identity.clusterId,
      generation: identity.generation,
      leader: this.#replica.leader,
      term: BigInt(term),
      commitIndex: BigInt(raft.commitIndex),
      roster: state.roster,
      rosterIndex: BigInt(state.rosterIndex),
      progress: state.roster.members.map((member) => this.#progressOf(member, before?.get(member.name))),
      auditSequence: head?.sequence,
      auditHash: head?.hash,
      leasesPaused: state.leasePauseMs > 0,
      services: services.list(),
      statesDisputed: comparer.disputed,
      agreedIndex: comparer.agreedIndex,
      usedBytes: BigInt(usedBytes(state)),
    });
    if (this.#replica.leads() && this.#replica.clusterVersion > 1) {
      view.clockMs = BigInt(Math.floor(proposer.clusterClock()));
      view.wallMs = BigInt(Math.max(0, this.#replica.ports.clock.wall()));
      if (this.automationRefusal.term === term) view.automationRefusal = this.automationRefusal.message;
    }
    const entry = this.#replica.inTransition ? raft.log.configurationEntry : undefined;
    const { kind, traceparent = "" } = entry ? payloadOf(entry) : {};
    if (kind?.case !== "change") return view;
    const phase = isJoint(raft.configuration) ? Phase.JOINT : Phase.FINAL;
    view.transition = transitionOf(state.roster, kind.value, traceparent, phase);
    view.transitionFingerprint = kind.value.origin?.fingerprint ?? "";
    return view;
  }

  isCaughtUp(name: string): boolean {
    const { raft, settings } = this.#replica;
    const progress = raft.progressOf(name);
    if (!progress || this.#parts.links.isDown(progress.seat.address)) return false;
    return progress.isCaughtUp(this.#replica.now(), settings.electionMs);
  }

  /** What is wrong with the node that last answered at a member's address, if it is not that member. */
  mismatch(member: Member): Diagnosis | undefined {
    const { identity, state, raft, clusterVersion } = this.#replica;
    const sighting = this.#parts.sightings.of(member);
    const occupant = sighting?.profile.identity;
    const progress = raft.progressOf(member.name);
    if (!occupant || (progress?.answered && progress.heardAt > sighting.at)) return undefined;
    const wrong = (problem: string): Diagnosis => ({ health: Health.WRONG_IDENTITY, problem });
    if (occupant.clusterId !== "" && occupant.clusterId !== identity.clusterId) {
      return wrong("a node of another cluster answers at its address");
    }
    if (occupant.name !== member.name) return wrong(`a node called ${occupant.name} answers at its address`);
    if (occupant.recovery) return { health: Health.RECOVERING, problem: sighting.profile.problem };
    if (
      occupant.retired ||
      state.retiredDisks.has(occupant.disk) ||
      (occupant.clusterId && occupant.generation !== identity.generation)
    ) {
      return wrong("it runs on a disk that no longer belongs to the cluster: restart it with an empty data directory");
    }
    if (maxVersionOf(sighting.profile) < clusterVersion) {
      return {
        health: Health.OUTDATED,
        problem: describeOutdated("it", maxVersionOf(sighting.profile), clusterVersion),
      };
    }
    if (member.disk === "" || member.disk === occupant.disk) return undefined;
    if (occupant.divergedAt > 0n) return { health: Health.DIVERGED, problem: sighting.profile.problem };
    const problem = `its disk is empty, or has lost data: run \`quorate member reseat ${member.name}\``;
    return { health: Health.DISK_LOST, problem };
  }

  #progressOf(member: Member, steadySince: number | undefined): Progress {
    const { raft, state, identity, settings, ports } = this.#replica;
    const { name } = member;
    const now = this.#replica.now();
    const leading = this.#replica.leads();
    const isSelf = name === identity.name;
    const progress = raft.progressOf(name);
    const profile = this.#parts.sightings.of(member)?.profile;
    const diagnosis = leading ? this.#diagnose(member) : unknown;
    const { health } = diagnosis;
    const complaint = isSelf ? this.#parts.reachability.problem() : this.#parts.sightings.complaintOf(member);
    const problem = complaint || diagnosis.problem;
    if (health === Health.HEALTHY) this.#steady.since.set(name, steadySince ?? now);
    return {
      $typeName: "quorate.internal.v1.Progress",
      name,
      health,
      problem,
      lag: BigInt(isSelf || health === Health.UNSPECIFIED ? 0 : raft.log.lastIndex - (progress?.match ?? 0)),
      silentMs: BigInt(Math.floor(now - (progress?.heardAt ?? now))),
      steadyMs: BigInt(Math.floor(now - (this.#steady.since.get(name) ?? now))),
      keys: BigInt(state.keysByHome.get(name) ?? 0),
      softwareVersion: isSelf ? settings.softwareVersion : (profile?.softwareVersion ?? ""),
      maxClusterVersion: isSelf ? newestClusterVersion : profile ? maxVersionOf(profile) : 0,
      certificateExpiryMs: isSelf ? BigInt(ports.certificateExpiry()) : (profile?.certificateExpiryMs ?? 0n),
    };
  }

  #diagnose(member: Member): Diagnosis {
    const { raft, identity, settings } = this.#replica;
    const unreachable = (problem: string): Diagnosis => ({ health: Health.UNREACHABLE, problem });
    if (member.name === identity.name) return healthy;
    // Replication to it ended when the entry that removes it was appended, which the roster does not show yet.
    if (!raft.configuration.seats.some(({ name }) => name === member.name)) return leaving;
    if (member.address === "") return unreachable("left out of a recovery, and home to keys: remove it with --keys-to");
    if (this.#parts.links.isDown(member.address)) return unreachable("link down");
    const mismatch = this.mismatch(member);
    if (mismatch) return mismatch;
    const progress = raft.progressOf(member.name);
    if (!progress) return unreachable("it has not answered yet");
    const silentMs = this.#replica.now() - progress.heardAt;
    if (silentMs >= settings.suspectMs) return unreachable(`silent for ${Math.floor(silentMs / 1000)} s`);
    if (this.isCaughtUp(member.name)) return healthy;
    const problem = progress.snapshot ? "receiving a snapshot" : progress.replaying ? "replaying its log" : "";
    return { health: Health.CATCHING_UP, problem };
  }
}
