import { create } from "@bufbuild/protobuf";
import { durationMs, timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Peer } from "@quorate/api/storage/v1/identity";
import { MemberSchema, type Roster } from "@quorate/api/storage/v1/log";
import { Phase, TransitionSchema } from "@quorate/api/v1/roster";
import type { Position } from "@quorate/raft";
import { setRoster } from "./change.ts";
import { endOf } from "./context.ts";
import { limits } from "./limits.ts";
import { appendRecord } from "./records.ts";
import { maxLeaseMs, memberOf, votersOf, withMember } from "./roster.ts";
import { SortedMap } from "./sorted-map.ts";
import type { State } from "./state.ts";
import { Tail } from "./tail.ts";
import { spanIdOf, traceIdOf } from "./traceparent.ts";
import { clusterVersionOf } from "./versions.ts";

/** The roster that a peers file asks for. Policy and zones carry over, and no key loses its home. */
export function recoveredRoster(state: State, peers: readonly Peer[], diskOf: (name: string) => string): Roster {
  const homes = state.roster.members
    .filter(({ name }) => state.keysByHome.has(name))
    .map(({ name, zone }) => create(MemberSchema, { name, zone, held: true }));
  const listed = peers.map(({ name, address, nonVoter }) => {
    const { zone, controlEndpoint } = memberOf(state.roster, name) ?? {};
    const role = { voter: !nonVoter, held: nonVoter };
    return create(MemberSchema, { name, address, zone, controlEndpoint, ...role, disk: diskOf(name) });
  });
  return listed.reduce(withMember, { ...state.roster, members: homes });
}

export interface Founding {
  readonly generation: bigint;
  readonly roster: Roster;
  readonly position: Position;
  readonly timeMs: number;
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
  setRoster(state, { ...roster, version: state.roster.version + 1n, lastChange }, position.index, "");
  state.generation = generation;
  // The lost generation may have issued epochs, revisions and presences that no survivor saw.
  state.epoch = generation;
  state.revision = generation;
  if (clusterVersionOf(state.roster) > 1) state.serial = generation;
  state.events = new Tail(limits.events);
  dropLeases(state);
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

/** The pause outlasts any old lease, including one granted before the policy's limit was lowered. */
function dropLeases(state: State): void {
  state.leasePauseMs = Math.max(state.leasePauseMs, maxLeaseMs(state.roster));
  for (const [, { lease }] of state.grants.from("")) {
    if (lease?.ttl) state.leasePauseMs = Math.max(state.leasePauseMs, durationMs(lease.ttl));
  }
  state.grants = new SortedMap();
  state.lines.clear();
  state.presences.clear();
  state.shares.waiters.clear();
  state.shares.presences.clear();
  state.bytes.leases = 0;
  state.leasePauseEndsMs = endOf(state, state.leasePauseMs);
}
