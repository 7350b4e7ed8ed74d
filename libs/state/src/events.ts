import type { Refusal } from "@quorate/api/v1/errors";
import { type Event, EventKind, type Lease, type Ownership, type WatchResponse } from "@quorate/api/v1/ownership";
import type { DataRecord } from "@quorate/api/v1/records";
import { valueBytes } from "./footprint.ts";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import { noBytes } from "./values.ts";
import { clusterVersionOf } from "./versions.ts";

type History = Pick<State, "roster" | "events" | "revision">;

export function emit(
  state: History,
  kind: EventKind,
  ownership: Ownership | undefined,
  lease?: Lease,
  record?: DataRecord,
): void {
  addEvent(state, { $typeName: "quorate.v1.Event", revision: ++state.revision, kind, ownership, lease, record });
  if (clusterVersionOf(state.roster) > 1) state.events.trim(limits.eventBytes);
}

const permitKinds: Partial<Record<EventKind, EventKind>> = {
  [EventKind.ACQUIRED]: EventKind.PERMIT_ACQUIRED,
  [EventKind.RELEASED]: EventKind.PERMIT_ENDED,
  [EventKind.EXPIRED]: EventKind.PERMIT_ENDED,
};

/** Permits have kinds of their own, because a watcher of leases takes each acquisition to replace the last. */
export function emitLease(state: History, kind: EventKind, lease: Lease): void {
  emit(state, lease.limit ? (permitKinds[kind] ?? EventKind.PERMIT_CHANGED) : kind, undefined, lease);
}

export function addEvent({ events }: History, event: Event): void {
  events.push(event, eventBytes(event));
}

const pageBytes = 256 * 1024;

/** The key, the lease or the record that an event is about. */
export function subjectOf({ ownership, lease, record }: Event): string {
  return ownership?.key ?? lease?.name ?? record?.name ?? "";
}

/** Roughly what an event takes, in a message or in memory. */
export function eventBytes(event: Event): number {
  const { ownership, lease, record } = event;
  const value = valueBytes((lease ?? record)?.value ?? noBytes);
  return 128 + subjectOf(event).length + (ownership?.home ?? lease?.holder ?? "").length + value;
}

/** The next events under a prefix, and the revision up to which the history was searched. */
export function eventsAfter(state: State, after: bigint, prefix: string): WatchResponse | Refusal {
  const forgotten = state.revision - BigInt(state.events.length);
  if (after < forgotten) {
    const message = `the events after revision ${after} are no longer kept: list again, and watch from the list's revision`;
    return refuse("REVISION_COMPACTED", message);
  }
  const events: Event[] = [];
  let position = Number(after - forgotten);
  for (let bytes = 0; position < state.events.length && events.length < limits.pageRows && bytes < pageBytes; ) {
    const event = state.events.at(position++) as Event;
    if (!subjectOf(event).startsWith(prefix)) continue;
    events.push(event);
    bytes += eventBytes(event);
  }
  return { $typeName: "quorate.v1.WatchResponse", events, revision: forgotten + BigInt(position) };
}
