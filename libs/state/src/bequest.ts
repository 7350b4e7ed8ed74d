import type { Change, Roster } from "@quorate/api/storage/v1/log";
import { EventKind } from "@quorate/api/v1/ownership";
import { emit } from "./events.ts";
import { countKeys } from "./keys.ts";
import { limits } from "./limits.ts";
import { memberOf } from "./roster.ts";
import type { State } from "./state.ts";

/** The parts of a state that change when the keys of departing members go to their heirs, as they are afterwards. */
export type Bequest = Pick<State, "keys" | "keysByHome" | "epoch" | "revision" | "events">;

export type Will = Pick<Change, "heir" | "heirs">;

/** Who inherits from a member that a change removes. Empty if nobody does. */
export function heirOf({ heir, heirs }: Will, name: string): string {
  return heirs.find(({ member }) => member === name)?.heir ?? heir;
}

/** A few milliseconds of work where each key leaves an event, and much less where none does. */
const keysPerSlice = 8192;

/** Works the move out on a copy, with a yield after each slice. The state must not change meanwhile. */
export function* planBequest(state: State, next: Roster, will: Will): Generator<void, Bequest | undefined> {
  const { roster, epoch, revision } = state;
  const departing = roster.members.filter(({ name }) => !memberOf(next, name) && heirOf(will, name) !== "");
  if (!departing.some(({ name }) => state.keysByHome.has(name))) return undefined;
  const keysByHome = new Map(state.keysByHome);
  const draft: Bequest = { keys: state.keys.copy(), keysByHome, epoch, revision, events: state.events.copy() };
  for (const { name } of departing) yield* moveKeys(draft, roster, name, heirOf(will, name));
  return draft;
}

function* moveKeys(draft: Bequest, roster: Roster, from: string, heir: string): Generator<void> {
  const count = draft.keysByHome.get(from);
  if (!count) return;
  // The history would drop the events of these keys again before the move ends.
  let unrecorded = Math.max(0, count - limits.events);
  const history = { roster, events: draft.events, revision: draft.revision + BigInt(unrecorded) };
  let seen = 0;
  for (const leaf of draft.keys.writableLeaves()) {
    for (let slot = leaf.find(from, 0); slot >= 0; slot = leaf.find(from, slot + 1)) {
      leaf.replace(slot, { home: heir, epoch: ++draft.epoch });
      if (unrecorded > 0) unrecorded--;
      else emit(history, EventKind.TRANSFERRED, leaf.at(slot));
    }
    seen += leaf.keys.length;
    if (seen < keysPerSlice) continue;
    seen = 0;
    yield;
  }
  draft.revision = history.revision;
  countKeys(draft, from, -count);
  countKeys(draft, heir, count);
}

/** The same, in one go. */
export function bequestOf(state: State, next: Roster, will: Will): Bequest | undefined {
  const plan = planBequest(state, next, will);
  for (;;) {
    const { done, value } = plan.next();
    if (done) return value;
  }
}
