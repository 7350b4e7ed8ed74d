import type { Command } from "@quorate/api/v1/ownership";
import { limits } from "@quorate/state";
import type { Model } from "../model/model.ts";
import { must } from "./violation.ts";

const served = "a well-behaved actor is served beside a greedy one";

/** The share that a command draws on, and who has each unit of it in the model. */
function shareOf({ leases, presences }: Model, { kind }: Command): { limit: number; actors: string[] } {
  if (kind.case === "openPresence")
    return { limit: limits.presences, actors: [...presences.open.values()].map(({ actor }) => actor) };
  return { limit: limits.waiters, actors: [...leases.places.map(({ actor }) => actor), ...presences.neglected()] };
}

/** Asks for half of what the others left, and not four fifths, as the product also counts places that have lapsed. */
export function checkRefusedFairly(model: Model, actor: string, command: Command): void {
  const { limit, actors } = shareOf(model, command);
  const own = actors.filter((each) => each === actor).length;
  const left = limit - (actors.length - own);
  must(2 * own >= left, served, () => `${actor} was refused with ${own}, where others left ${left}`);
}

export function checkLeavesRoom({ leases, presences }: Model, actor: string): void {
  const own = (all: Iterable<{ actor: string }>) => [...all].filter((each) => each.actor === actor).length;
  const within = own(presences.open.values()) <= 0.8 * limits.presences && own(leases.places) <= 0.8 * limits.waiters;
  must(within, served, () => `${actor} has more than four fifths of a share`);
}
