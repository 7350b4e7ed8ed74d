import type { Log } from "./log.ts";
import type { PendingEffects } from "./pending.ts";
import type { Progress } from "./progress.ts";
import type { Base, MemberId, Timing } from "./types.ts";

export interface Environment extends Timing {
  /** Milliseconds on a monotonic clock. */
  now(): number;
  /** In [0, 1). */
  random(): number;
  /** False while the other voters may be unable to call this node, which could then win and serve nobody. */
  isReachable(): boolean;
  /** Voters with a lower one are preferred as leaders. It only orders attempts, so any voter can still win. */
  reluctanceOf?(name: string): number;
}

/** The state that the rules of election, following and leading share. */
export interface Core {
  readonly environment: Environment;
  readonly log: Log;
  readonly pending: PendingEffects;
  self: MemberId;
  term: number;
  vote: string;
  commit: number;
  role: Role;
  /** When to campaign or, for a leader, to send heartbeats. */
  deadline: number;
  /** How many quick attempts at an election are left after the leader's connection closed. */
  quickAttempts: number;
  /** The newest durable snapshot. */
  snapshot: Base;
  /** A leader has offered a snapshot that this node needs. */
  wanted: { readonly from: MemberId; readonly index: number } | undefined;
  /** This node holds less than it once acknowledged. */
  lostData: boolean;
}

export type Role = Follower | Candidate | Leader;

export interface Follower {
  readonly kind: "follower";
  readonly leader: string | undefined;
  heardAt: number;
}

export interface Candidate {
  readonly kind: "candidate";
  readonly preVote: boolean;
  readonly votes: Map<string, boolean>;
  /** For the first entry of the term. */
  readonly data: Uint8Array;
}

export interface Leader {
  readonly kind: "leader";
  /** Every seat with a disk, but its own. */
  readonly progress: Map<string, Progress>;
  /** The index of the first entry of its term. */
  readonly openingIndex: number;
  sessions: number;
  /** The newest round sent. */
  round: number;
  /** Something waits for a round that has not been sent yet. */
  roundWanted: boolean;
  /** Every member should get a message now, with entries or without. */
  broadcast: boolean;
  transfer: Transfer | undefined;
}

export interface Transfer {
  /** Absent if any voter will do. */
  target: string | undefined;
  readonly data: Uint8Array;
  readonly round: number;
  readonly deadline: number;
  /** The target has been told to campaign. */
  told: boolean;
}

export const noData: Uint8Array = new Uint8Array();

export function follow(core: Core, term: number, leader?: string): void {
  const wasLeading = core.role.kind === "leader";
  if (term > core.term) {
    core.term = term;
    core.vote = "";
    core.pending.changed();
  }
  core.role = { kind: "follower", leader, heardAt: core.environment.now() };
  if (wasLeading) waitAtRandom(core);
}

export function waitAtRandom(core: Core): void {
  const { now, random, electionMs } = core.environment;
  core.deadline = now() + electionMs * (1 + random());
}

/** This node's place among the voters that could succeed a leader. */
export function rankAfter(core: Core, leader: string | undefined): number {
  let rank = 0;
  for (const name of core.log.configuration.voters) if (name !== leader && precedes(core, name)) rank++;
  return rank;
}

export function reluctanceOf({ environment }: Core, name: string): number {
  return environment.reluctanceOf?.(name) ?? 0;
}

/** Whether that voter should try to lead before this node does. */
export function precedes(core: Core, name: string): boolean {
  const difference = reluctanceOf(core, name) - reluctanceOf(core, core.self.name);
  return difference === 0 ? name < core.self.name : difference < 0;
}

export function diskIsStuck({ pending, environment }: Core): boolean {
  return pending.writingSince !== undefined && environment.now() - pending.writingSince > environment.electionMs;
}
