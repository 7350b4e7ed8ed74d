import { seatOf, votesIn } from "./configuration.ts";
import { type Core, diskIsStuck, follow, noData, precedes, rankAfter, waitAtRandom } from "./core.ts";
import { lead } from "./leader.ts";
import type { TakeOver, Vote, VoteRequest } from "./messages.ts";
import { tally } from "./quorum.ts";
import type { MemberId } from "./types.ts";

const quickAttempts = 4;

export function onElectionTimeout(core: Core): void {
  if (mayCampaign(core)) campaign(core, { preVote: true });
  else {
    follow(core, core.term);
    waitAtRandom(core);
  }
}

/**
 * A closed connection is only a hint that the leader is dead. If it lives, it and the followers
 * that still hear it refuse the pre-vote.
 */
export function onDisconnected(core: Core, name: string): void {
  if (core.role.kind !== "follower" || core.role.leader !== name) return;
  follow(core, core.term);
  core.quickAttempts = quickAttempts;
  core.deadline = core.environment.now() + rankAfter(core, name) * staggerMs(core);
}

export function onTakeOver(core: Core, message: TakeOver): void {
  if (message.term !== core.term || core.role.kind === "leader" || !mayCampaign(core)) return;
  campaign(core, { preVote: false, transfer: true, data: message.data });
}

/** Answered whatever this node takes its own role to be: the candidate decides whose votes count. */
export function onVoteRequest(core: Core, from: MemberId, request: VoteRequest): void {
  const { preVote } = request;
  const heeded = request.transfer || !hasLiveLeader(core);
  if (heeded && !preVote && request.term > core.term) follow(core, request.term);
  const free = preVote ? request.term > core.term : request.term === core.term && ["", from.name].includes(core.vote);
  const granted = heeded && free && isUpToDate(core, request);
  if (granted && preVote) giveWay(core, from);
  if (granted && !preVote) {
    core.vote = from.name;
    core.pending.changed();
    follow(core, core.term);
    waitAtRandom(core);
  }
  const term = granted ? request.term : core.term;
  core.pending.sendWhenDurable({ to: from, message: { kind: "vote", term, preVote, granted } });
}

export function onVote(core: Core, from: MemberId, vote: Vote): void {
  const { role, log } = core;
  if (!vote.granted && vote.term > core.term) {
    follow(core, vote.term);
    return;
  }
  if (role.kind !== "candidate" || role.preVote !== vote.preVote || !seatOf(log.configuration, from)) return;
  if (vote.granted && vote.term !== core.term + Number(role.preVote)) return;
  role.votes.set(from.name, vote.granted);
  if (tally(log.configuration, (name) => role.votes.get(name)) !== "won") return;
  if (role.preVote) campaign(core, { preVote: false });
  else lead(core, role.data);
}

/** A voter that the newest configuration drops may hold the only log with that configuration in it. */
function mayCampaign(core: Core): boolean {
  const { log, self } = core;
  if (diskIsStuck(core) || !core.environment.isReachable()) return false;
  if (votesIn(log.configuration, self)) return true;
  return log.configurationIndex > core.commit && votesIn(log.previousConfiguration, self);
}

interface Campaign {
  readonly preVote: boolean;
  readonly transfer?: boolean;
  readonly data?: Uint8Array;
}

function campaign(core: Core, { preVote, transfer = false, data = noData }: Campaign): void {
  const { log, pending, self } = core;
  const term = core.term + 1;
  if (!preVote) {
    core.term = term;
    core.vote = self.name;
    pending.changed();
  }
  core.role = { kind: "candidate", preVote, votes: new Map(), data };
  if (preVote && core.quickAttempts > 0) core.quickAttempts--;
  if (core.quickAttempts > 0) waitBriefly(core);
  else waitAtRandom(core);
  const { lastIndex, lastTerm, configuration } = log;
  for (const seat of configuration.seats) {
    if (seat.name === self.name || !votesIn(configuration, seat)) continue;
    pending.sendWhenDurable({
      to: seat,
      message: { kind: "voteRequest", term, preVote, transfer, lastIndex, lastTerm },
    });
  }
  // Its own vote, like any other, counts only once it is durable.
  pending.sendWhenDurable({ to: self, message: { kind: "vote", term, preVote, granted: true } });
}

function hasLiveLeader({ role, environment }: Core): boolean {
  if (role.kind === "leader") return true;
  if (role.kind !== "follower" || role.leader === undefined) return false;
  return environment.now() - role.heardAt < environment.electionMs;
}

function isUpToDate({ log }: Core, { lastTerm, lastIndex }: VoteRequest): boolean {
  return lastTerm > log.lastTerm || (lastTerm === log.lastTerm && lastIndex >= log.lastIndex);
}

/** Quick attempts start close together, so stand back for a rival rather than split the vote. */
function giveWay(core: Core, rival: MemberId): void {
  if (core.quickAttempts === 0) return;
  if (core.role.kind === "candidate" && core.role.preVote && precedes(core, rival.name)) follow(core, core.term);
  if (core.role.kind === "follower") waitBriefly(core);
}

function waitBriefly(core: Core): void {
  core.deadline = core.environment.now() + core.environment.heartbeatMs + rankAfter(core, undefined) * staggerMs(core);
}

function staggerMs(core: Core): number {
  return core.environment.heartbeatMs / 4;
}
