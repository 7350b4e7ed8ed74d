import type { Core, Leader } from "./core.ts";
import { sizeOf } from "./log.ts";
import type { Ack } from "./messages.ts";
import type { Progress } from "./progress.ts";
import type { Entry } from "./types.ts";

const maxAppendBytes = 256 << 10;

/** Sends each member what it has room for, and a heartbeat if one is due. */
export function replicate(core: Core, leader: Leader): void {
  if (leader.roundWanted) leader.round++;
  const everyone = leader.broadcast || leader.roundWanted;
  leader.broadcast = false;
  leader.roundWanted = false;
  for (const progress of leader.progress.values()) {
    if (!sendEntries(core, leader, progress) && everyone) sendHeartbeat(core, leader, progress);
  }
}

export function onAcceptance(core: Core, progress: Progress, { index, replaying = false }: Ack): void {
  progress.accepted(index);
  progress.replaying = replaying;
  if (progress.snapshot && progress.match >= core.log.start.index) {
    progress.snapshot = undefined;
    progress.probeFrom(progress.match + 1);
    progress.probing = false;
  }
  progress.noteLap(core.log.lastIndex, core.environment.now(), core.environment.electionMs);
}

export function onRejection(core: Core, leader: Leader, progress: Progress, ack: Ack): void {
  const outdated = ack.index <= progress.match || (progress.probing && ack.index !== progress.next - 1);
  if (outdated || progress.snapshot) return;
  const possible = core.log.lastPossibleMatch({ index: ack.hintIndex, term: ack.hintTerm });
  progress.probeFrom(Math.min(ack.index, possible + 1));
  sendHeartbeat(core, leader, progress);
}

/** The index after which a member that is answering still needs the log. */
export function oldestNeeded(core: Core, leader: Leader): number {
  const needs = [...leader.progress.values()]
    .filter((progress) => progress.answered && !isSilent(core, progress))
    .map((progress) => progress.snapshot?.index ?? progress.match);
  return Math.min(...needs);
}

function sendEntries(core: Core, leader: Leader, progress: Progress): boolean {
  const { log } = core;
  const first = progress.next;
  while (progress.streaming && progress.hasRoom && progress.next > log.start.index && progress.next <= log.lastIndex) {
    const entries = log.slice(progress.next, log.lastIndex, maxAppendBytes);
    sendAppend(core, leader, progress, entries);
    const bytes = entries.reduce((sum, entry) => sum + sizeOf(entry), 0);
    progress.sent(progress.next + entries.length - 1, bytes);
  }
  return progress.next > first;
}

/** An empty append follows the last one sent, so its answer also uncovers a lost append or ack. */
function sendHeartbeat(core: Core, leader: Leader, progress: Progress): void {
  const start = core.log.start.index;
  if (progress.next > start && !progress.snapshot) {
    sendAppend(core, leader, progress, []);
    return;
  }
  // The offer stays the same while it is being fetched, or a slow member would never finish one.
  if (!progress.snapshot || progress.snapshot.index < start || isSilent(core, progress)) {
    progress.snapshot = core.snapshot;
  }
  const { session, match: matched, snapshot } = progress;
  core.pending.send({
    to: progress.seat,
    message: {
      kind: "offer",
      term: core.term,
      session,
      round: leader.round,
      snapshotIndex: snapshot.index,
      snapshotTerm: snapshot.term,
      matched,
    },
  });
}

/** Entries may leave before the leader's own write is durable. */
function sendAppend(core: Core, leader: Leader, progress: Progress, entries: readonly Entry[]): void {
  const previousIndex = progress.next - 1;
  core.pending.send({
    to: progress.seat,
    message: {
      kind: "append",
      term: core.term,
      session: progress.session,
      round: leader.round,
      previousIndex,
      previousTerm: core.log.termAt(previousIndex) ?? 0,
      entries,
      commit: core.commit,
      matched: progress.match,
    },
  });
}

function isSilent({ environment }: Core, progress: Progress): boolean {
  return environment.now() - progress.heardAt > 2 * environment.electionMs;
}
