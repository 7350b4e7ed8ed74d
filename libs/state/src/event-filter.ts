import type { Refusal } from "@quorate/api/v1/errors";
import { type Event, EventKind, type WatchRequest } from "@quorate/api/v1/ownership";
import { subjectOf } from "./events.ts";
import { refuse } from "./refusal.ts";
import { checkSize } from "./validation.ts";

type Wanted = Pick<WatchRequest, "prefix" | "name" | "kinds">;

/** Which events a watch is sent. */
export interface EventFilter {
  /** The subject of every event that matches starts with it. */
  readonly prefix: string;
  matches(event: Event): boolean;
}

export function checkFilter({ prefix, name, kinds }: Wanted): Refusal | undefined {
  const unknown = kinds.find((kind) => kind === EventKind.UNSPECIFIED || !(kind in EventKind));
  if (unknown !== undefined) return refuse("INVALID_REQUEST", `there is no kind of event with the number ${unknown}`);
  return checkSize("prefix", prefix) ?? checkSize("name", name);
}

/** A watch that names no kinds may be from the first release, and gets only the kinds that it knew. */
export function filterOf({ prefix, name, kinds }: Wanted): EventFilter {
  const named = kinds.length > 0 ? new Set(kinds) : undefined;
  return {
    prefix: name || prefix,
    matches(event) {
      const subject = subjectOf(event);
      if (!subject.startsWith(prefix) || (name !== "" && subject !== name)) return false;
      return named ? named.has(event.kind) : event.kind <= EventKind.EXPIRED;
    },
  };
}
