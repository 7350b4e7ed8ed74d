import { isJoint, leaveJoint, votesIn } from "./configuration.ts";
import { type Core, diskIsStuck, follow, type Leader } from "./core.ts";
import type { Ack } from "./messages.ts";
import { Progress } from "./progress.ts";
import { quorumValue } from "./quorum.ts";
import { onAcceptance, onRejection } from "./replication.ts";
import type { Configuration, Entry, MemberId } from "./types.ts";

export function lead(core: Core, data: Uint8Array): void {
  const leader: Leader = {
    kind: "leader",
    progress: new Map(),
    openingIndex: core.log.lastIndex + 1,
    sessions: 0,
    round: 0,
    roundWanted: false,
    broadcast: false,
    transfer: undefined,
  };
  core.role = leader;
  core.quickAttempts = 0;
  core.wanted = undefined;
  core.deadline = core.environment.now() + core.environment.heartbeatMs;
  trackSeats(core, leader, core.log.lastIndex);
  appendEntry(core, leader, data);
}

export function appendEntry(core: Core, leader: Leader, data: Uint8Array, configuration?: Configuration): Entry {
  const entry = { index: core.log.lastIndex + 1, term: core.term, data, configuration };
  core.log.append(entry);
  core.pending.replacedFrom(entry.index);
  if (configuration) {
    trackSeats(core, leader, entry.index - 1);
    advanceCommit(core, leader);
  }
  return entry;
}

/** An earlier leader may have left a configuration that this one cannot see until it has committed. */
export function mayConfigure(core: Core, leader: Leader): boolean {
  return core.commit >= leader.openingIndex && core.commit >= core.log.configurationIndex;
}

export function onAck(core: Core, from: MemberId, ack: Ack): void {
  if (ack.term > core.term) follow(core, ack.term);
  const leader = core.role;
  if (leader.kind !== "leader" || ack.term !== core.term) return;
  const progress = leader.progress.get(from.name);
  if (progress?.session !== ack.session || progress.seat.disk !== from.disk) return;
  progress.heardAt = core.environment.now();
  progress.answered = true;
  progress.round = Math.max(progress.round, ack.round);
  if (ack.accepted) {
    onAcceptance(core, progress, ack);
    advanceCommit(core, leader);
  } else onRejection(core, leader, progress, ack);
}

export function onHeartbeatDue(core: Core, leader: Leader): void {
  const { now, electionMs, heartbeatMs } = core.environment;
  const quorumHeardAt = ofQuorum(core, leader, now(), (progress) => progress.heardAt);
  if (now() - quorumHeardAt > electionMs || diskIsStuck(core)) {
    follow(core, core.term);
    return;
  }
  leader.broadcast = true;
  core.deadline = now() + heartbeatMs;
}

export function advanceCommit(core: Core, leader: Leader): void {
  const { log } = core;
  const index = ofQuorum(core, leader, core.pending.durableIndex, (progress) => progress.match);
  // An older term's entry can be on a majority and still be overwritten.
  if (index <= core.commit || log.termAt(index) !== core.term) return;
  // Members otherwise learn of a commit with the next append. A roster should not wait for that.
  if (core.commit < log.configurationIndex && index >= log.configurationIndex) leader.broadcast = true;
  core.commit = index;
  const joint = log.configurationEntry;
  if (joint && isJoint(log.configuration) && mayConfigure(core, leader)) {
    appendEntry(core, leader, joint.data, leaveJoint(log.configuration));
  }
}

export function confirmedRound(core: Core, leader: Leader): number {
  return ofQuorum(core, leader, leader.round, (progress) => progress.round);
}

/** The number of a round that begins after this call. */
export function beginRound(leader: Leader): number {
  leader.roundWanted = true;
  return leader.round + 1;
}

/** It led only to commit the configuration that drops it. */
export function isLameDuck(core: Core): boolean {
  return core.commit >= core.log.configurationIndex && !votesIn(core.log.configuration, core.self);
}

function ofQuorum(core: Core, leader: Leader, own: number, read: (progress: Progress) => number): number {
  return quorumValue(core.log.configuration, (name) => {
    if (name === core.self.name) return own;
    const progress = leader.progress.get(name);
    return progress ? read(progress) : 0;
  });
}

function trackSeats(core: Core, leader: Leader, lastIndex: number): void {
  const seats = core.log.configuration.seats.filter((seat) => seat.disk !== "" && seat.name !== core.self.name);
  for (const [name, { seat }] of leader.progress) {
    if (!seats.some((other) => other.name === name && other.disk === seat.disk)) leader.progress.delete(name);
  }
  for (const seat of seats) {
    const known = leader.progress.get(seat.name);
    if (known) known.seat = seat;
    else leader.progress.set(seat.name, new Progress(seat, ++leader.sessions, lastIndex, core.environment.now()));
  }
}
