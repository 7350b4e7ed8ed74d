import type { Snapshot } from "@quorate/api/storage/v1/snapshot";
import { failureTolerance } from "@quorate/policy";
import { unknown } from "./answers.ts";
import { answerCall } from "./calls.ts";
import { readRecords } from "./feed.ts";
import { Autopilot } from "./leader/autopilot.ts";
import { Changes } from "./leader/changes.ts";
import { LeaseTimer } from "./leader/lease-timer.ts";
import { Proposer } from "./leader/proposer.ts";
import { Notices } from "./notices.ts";
import { Introductions } from "./peers/introductions.ts";
import { Links } from "./peers/links.ts";
import { Mailroom } from "./peers/mailroom.ts";
import type { Inspectable, Node, NodeGauges } from "./ports.ts";
import { backup } from "./recovery/backup.ts";
import { Convergence } from "./recovery/convergence.ts";
import type { Replica } from "./replica.ts";
import { Snapshots } from "./snapshots/snapshots.ts";
import { Observer } from "./view.ts";

/** Joins the parts of a node around its replica, and sets them going. */
export function assembleNode(
  replica: Replica,
  usable: readonly Snapshot[],
  unusable: readonly Snapshot[],
): Node & Inspectable {
  const links = new Links(replica);
  const introductions = new Introductions(replica, links);
  const snapshots = new Snapshots(replica, links, usable, unusable);
  const mailroom = new Mailroom(replica, links, introductions, snapshots);
  const observer = new Observer(replica, links, introductions);
  const proposer = new Proposer(replica);
  const changes = new Changes(replica, proposer, introductions);
  const leaseTimer = new LeaseTimer(replica, proposer);
  const notices = new Notices(replica, introductions);
  const parts = { replica, observer, proposer, changes, introductions };

  replica.run({
    send: (outgoing) => mailroom.send(outgoing),
    install: () => snapshots.install(),
    applied(entry, applied) {
      proposer.applied(entry, applied);
      leaseTimer.touched(applied.touched);
      snapshots.applied(entry);
    },
    turned() {
      proposer.turned();
      leaseTimer.turned();
      snapshots.turned();
      notices.turned();
      mailroom.turned();
    },
  });
  replica.spawn(introductions.run());
  replica.spawn(new Autopilot(replica, observer, changes, introductions).run());
  replica.spawn(new Convergence(replica, links, introductions, snapshots).run());

  return {
    replica,
    receive: (envelope, link) => replica.guarded(() => mailroom.receive(envelope, link)),
    disconnected: (link) => replica.guarded(() => mailroom.disconnected(link)),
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
    gauges: () => gaugesOf(replica, observer),
    stop: () => stop(replica),
  };
}

function gaugesOf(replica: Replica, observer: Observer): NodeGauges {
  const { raft, state } = replica;
  const view = replica.leads() ? observer.view() : undefined;
  return {
    leading: replica.leads(),
    hasLeader: replica.serving && raft.leader !== undefined,
    term: replica.term,
    commitIndex: raft.state.commit,
    appliedIndex: replica.applied,
    snapshotIndex: raft.state.snapshot.index,
    keys: state.keys.size,
    leases: state.grants.size,
    failureTolerance: view && failureTolerance(view),
    lag: new Map(view?.progress.map(({ name, lag }) => [name, Number(lag)])),
  };
}

async function stop(replica: Replica): Promise<void> {
  const { raft, settings, term } = replica;
  if (replica.leads() && raft.state.log.configuration.voters.some((name) => name !== settings.name)) {
    if (raft.mayPropose) raft.transfer();
    replica.wake();
    // It stays until the successor has committed, because the successor may need its vote and its disk for that.
    const succeeded = (): boolean => (raft.state.log.termAt(raft.state.commit) ?? 0) > term;
    await replica.until(succeeded, replica.now() + settings.electionMs);
  }
  const { serving } = replica;
  replica.halt();
  if (!serving) return;
  const { vote, commit, pending } = raft.state;
  const hardState = { term: replica.term, vote, commit: Math.min(commit, pending.durableIndex) };
  await replica.ports.disk.commit({ hardState });
}
