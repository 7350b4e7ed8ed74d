import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Change, Roster } from "@quorate/api/storage/v1/log";
import { Outcome, ReceiptSchema } from "@quorate/api/v1/membership";
import { Phase, type Transition, TransitionSchema } from "@quorate/api/v1/roster";
import { type Entry, isJoint } from "@quorate/raft";
import { appendRecord } from "./audit-chain.ts";
import { type Bequest, bequestOf, planBequest, type Will } from "./bequest.ts";
import { withByteLimit } from "./byte-limit.ts";
import type { ApplyContext } from "./context.ts";
import { resumeLeases, revokeLease } from "./leases.ts";
import { storedReceipt, storeReceipt } from "./retries.ts";
import { memberOf, votersOf } from "./roster.ts";
import type { State } from "./state.ts";
import { succeed } from "./succession.ts";
import { changeTokens } from "./tokens.ts";
import { spanIdOf, traceIdOf } from "./traceparent.ts";

/** What can be worked out before the change applies, if anything. */
export function prepareChange(
  state: State,
  entry: Entry,
  change: Change,
): Iterator<void, Bequest | undefined> | undefined {
  return change.roster && !isJointEntry(entry) ? planBequest(state, change.roster, change) : undefined;
}

function isJointEntry({ configuration }: Entry): boolean {
  return configuration !== undefined && isJoint(configuration);
}

/** The roster, the receipt and the audit record all come from one entry, so no crash can part them. */
export function applyChange(
  context: ApplyContext,
  entry: Entry,
  change: Change,
  traceparent: string,
  prepared: Bequest | undefined,
): void {
  const { state } = context;
  if (isJointEntry(entry)) {
    state.nextRoster = change.roster;
    return;
  }
  // A transfer's entry is appended by the successor, which has not checked for an earlier attempt.
  if (!change.roster && storedReceipt(state, change.origin)?.receipt) return;

  const transition = transitionOf(state.roster, change, traceparent, Phase.APPLIED);
  if (change.roster) {
    const { version, lastChange } = state.roster;
    const stamp = change.command ? { version: version + 1n, lastChange: transition } : { version, lastChange };
    setRoster(state, { ...change.roster, ...stamp }, entry.index, change, prepared);
  }
  if (!change.command) return;
  const { succession } = change;
  if (succession) succeed(state, succession.generation, Number(succession.maxLeaseMs));
  if (change.resumeLeases) resumeLeases(context);
  if (change.revocation) revokeLease(context, change.revocation);
  changeTokens(context, change);

  const { actor, command, target, oldVoters, newVoters, traceId } = transition;
  const facts = { term: BigInt(entry.term), index: context.index, oldVoters, newVoters, traceId };
  const receipt = create(ReceiptSchema, { ...facts, outcome: change.outcome, rosterVersion: state.roster.version });
  storeReceipt(state, change.origin, change.partial ? undefined : receipt);
  appendRecord(state, {
    ...facts,
    time: timestampFromMs(Number(change.timeMs)),
    actor,
    command,
    target,
    result: change.outcome === Outcome.NO_CHANGE ? "no_change" : "committed",
    detail: change.detail,
    spanId: spanIdOf(traceparent),
  });
}

export function transitionOf(before: Roster, change: Change, traceparent: string, phase: Phase): Transition {
  return create(TransitionSchema, {
    command: change.command,
    target: change.target,
    actor: change.origin?.actor,
    oldVoters: votersOf(before),
    newVoters: votersOf(change.roster ?? before),
    phase,
    traceId: traceIdOf(traceparent),
  });
}

export function setRoster(state: State, next: Roster, index: number, will?: Will, prepared?: Bequest): void {
  const roster = withByteLimit(state, next);
  for (const { name, disk } of state.roster.members) {
    if (disk !== "" && memberOf(roster, name)?.disk !== disk) state.retiredDisks.add(disk);
  }
  Object.assign(state, prepared ?? (will && bequestOf(state, roster, will)));
  if (roster.version > state.roster.version) state.rosters.push(roster);
  state.roster = roster;
  state.rosterIndex = index;
  state.nextRoster = undefined;
}
