import type { Snapshot } from "@quorate/api/storage/v1/snapshot";
import { countNames, countUnowned, usedBytes } from "@quorate/state";
import { Comparer } from "./agreement/comparer.ts";
import { Digests } from "./agreement/digests.ts";
import { StateReplacement } from "./agreement/state-replacement.ts";
import { unknown } from "./answers.ts";
import { answerCall } from "./calls.ts";
import { ConnectedServices } from "./connected-services.ts";
import { readRecords } from "./feed.ts";
import { Autopilot } from "./leader/autopilot.ts";
import { Changes } from "./leader/changes.ts";
import { handOver, handOverWhenUnreached } from "./leader/hand-over.ts";
import { LeaseTimer } from "./leader/lease-timer.ts";
import { Proposer } from "./leader/proposer.ts";
import { Notices } from "./notices.ts";
import { Links } from "./peers/links.ts";
import { OwnProfile } from "./peers/own-profile.ts";
import { PeerRouter } from "./peers/peer-router.ts";
import { Reachability } from "./peers/reachability.ts";
import { Sightings } from "./peers/sightings.ts";
import { Standing } from "./peers/standing.ts";
import type { Node, NodeGauges } from "./ports.ts";
import { backup } from "./recovery/backup.ts";
import { Convergence } from "./recovery/convergence.ts";
import type { Replica } from "./replica.ts";
import { Snapshots } from "./snapshots/snapshots.ts";
import { Observer } from "./view.ts";

/** What the simulator looks at, after each step, to check its invariants. */
export interface Inspectable {
  readonly replica: Pick<Replica, "identity" | "raft" | "state" | "applied" | "serving">;
}

/** Joins the parts of a node around its replica, and sets them going. */
export function assembleNode(
  replica: Replica,
  usable: readonly Snapshot[],
  unusable: readonly Snapshot[],
): Node & Inspectable {
  const links = new Links(replica);
  const digests = new Digests(replica);
  const services = new ConnectedServices(replica);
  const proposer = new Proposer(replica);
  const reachability = new Reachability(replica);
  const ownProfile = new OwnProfile(replica, links, digests, reachability);
  const sightings = new Sightings(replica, links, reachability);
  const standing = new Standing(replica, links, ownProfile);
  const snapshots = new Snapshots(replica, links, sightings, { usable, unusable });
  const stateReplacement = new StateReplacement(replica, links, snapshots);
  const router = new PeerRouter(replica, links, {
    ownProfile,
    reachability,
    sightings,
    standing,
    snapshots,
    stateReplacement,
  });
  const comparer = new Comparer(replica, { digests, sightings, standing, proposer });
  const observer = new Observer(replica, { links, reachability, sightings, services, comparer, proposer });
  const changes = new Changes(replica, { proposer, links, sightings, services });
  const leaseTimer = new LeaseTimer(replica, proposer);
  const notices = new Notices(replica, ownProfile);
  const autopilot = new Autopilot(replica, observer, changes, sightings, proposer);
  const parts = { replica, observer, proposer, changes, links, autopilot };

  replica.run({
    send: (outgoing) => router.send(outgoing),
    install: () => snapshots.install(),
    applied(entry, payload, applied) {
      proposer.applied(entry, applied);
      leaseTimer.touched(applied.touched);
      snapshots.applied(entry);
      if (payload.kind.case === "comparison") digests.asked(entry.index);
    },
    turned() {
      proposer.turned();
      leaseTimer.turned();
      snapshots.turned();
      notices.turned();
      standing.turned();
    },
    isReachable: () => reachability.proven,
  });
  replica.spawn(sightings.run());
  replica.spawn(comparer.run());
  replica.spawn(handOverWhenUnreached(replica, reachability));
  replica.spawn(autopilot.run());
  replica.spawn(new Convergence(replica, links, ownProfile, snapshots).run());

  return {
    replica,
    receive: (envelope, link) => replica.guarded(() => router.receive(envelope, link)),
    disconnected: (link) => replica.guarded(() => router.disconnected(link)),
    admit: (service) => services.admit(service),
    async call(call) {
      const kind = await answerCall(parts, call).catch((error) => {
        replica.fail(error);
        return unknown;
      });
      return { $typeName: "quorate.internal.v1.Answer", id: call.id, generation: replica.identity.generation, kind };
    },
    subscribe: (listener) => notices.subscribe(listener),
    readRecords: (request) => readRecords(replica, request),
    backup: () => backup(replica),
    gauges: () => gaugesOf(replica, observer, comparer),
    stop: () => stop(replica),
  };
}

function gaugesOf(replica: Replica, observer: Observer, comparer: Comparer): NodeGauges {
  const { raft, state } = replica;
  return {
    leading: replica.leads(),
    hasLeader: replica.leader !== undefined,
    term: replica.term,
    commitIndex: raft.commitIndex,
    appliedIndex: replica.applied,
    snapshotIndex: raft.snapshotIndex,
    keys: state.keys.size,
    leases: state.grants.size,
    presences: state.presences.size,
    records: state.dataRecords.size,
    tokens: state.tokens.size,
    groups: state.groups.size,
    workers: state.workers.size,
    unownedPartitions: countUnowned(state),
    usedBytes: usedBytes(state),
    maxBytes: state.roster.policy?.maxBytes,
    clusterVersion: replica.clusterVersion,
    diverged: replica.lifecycle.kind === "diverged",
    statesDisputed: comparer.disputed,
    agreedIndex: Number(comparer.agreedIndex),
    names: countNames(state),
    maxNames: state.roster.policy?.maxKeys,
    members: state.roster.members,
    shares: Object.values(state.shares).map((share) => share.report()),
    // One that has just been elected has yet to hear from the others.
    view: replica.current ? observer.view() : undefined,
  };
}

async function stop(replica: Replica): Promise<void> {
  await handOver(replica);
  const { serving } = replica;
  replica.halt();
  if (serving) await replica.ports.disk.commit({ hardState: replica.raft.hardState });
}
