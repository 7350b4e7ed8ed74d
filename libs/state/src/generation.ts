import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Peer } from "@quorate/api/storage/v1/identity";
import { MemberSchema, type Roster } from "@quorate/api/storage/v1/log";
import { Phase, TransitionSchema } from "@quorate/api/v1/roster";
import type { Position } from "@quorate/raft";
import { appendRecord } from "./audit-chain.ts";
import { setRoster } from "./change.ts";
import { memberOf, votersOf, withMember } from "./roster.ts";
import type { State } from "./state.ts";
import { succeed } from "./succession.ts";
import { spanIdOf, traceIdOf } from "./traceparent.ts";

/** The roster that a peers file asks for. Policy, zones and marks carry over, and no key loses its home. */
export function recoveredRoster(state: State, peers: readonly Peer[], diskOf: (name: string) => string): Roster {
  const homes = state.roster.members
    .filter(({ name }) => state.keysByHome.has(name))
    .map(({ name, zone }) => create(MemberSchema, { name, zone, held: true }));
  const listed = peers.map(({ name, address, nonVoter }) => {
    const { zone, controlEndpoint, neverLead } = memberOf(state.roster, name) ?? {};
    const role = { voter: !nonVoter, held: nonVoter };
    return create(MemberSchema, { name, address, zone, controlEndpoint, neverLead, ...role, disk: diskOf(name) });
  });
  return listed.reduce(withMember, { ...state.roster, members: homes, application: undefined });
}

export interface Founding {
  readonly generation: bigint;
  readonly roster: Roster;
  readonly position: Position;
  readonly timeMs: number;
  /** Acknowledged writes may be missing from the state. */
  readonly lossy: boolean;
  readonly detail: string;
  readonly traceparent: string;
}

/** Turns the furthest surviving state into the first state of a new generation. */
export function beginGeneration(state: State, founding: Founding): void {
  const { generation, roster, position, timeMs, detail, traceparent } = founding;
  const facts = {
    command: "recover",
    actor: "system:recovery",
    oldVoters: votersOf(state.roster),
    newVoters: votersOf(roster),
    traceId: traceIdOf(traceparent),
  };
  const lastChange = create(TransitionSchema, { ...facts, phase: Phase.APPLIED });
  setRoster(state, { ...roster, version: state.roster.version + 1n, lastChange }, position.index);
  succeed(state, generation);
  // A lost write may have given any key another home, or any record another value. Neither may outrank what is there now.
  if (founding.lossy) state.keys.update((ownership) => ({ ...ownership, epoch: ++state.epoch }));
  if (founding.lossy) state.dataRecords.update((record) => ({ ...record, version: ++state.epoch }));
  appendRecord(state, {
    ...facts,
    time: timestampFromMs(timeMs),
    result: "committed",
    detail,
    term: BigInt(position.term),
    index: BigInt(position.index),
    spanId: spanIdOf(traceparent),
  });
}
