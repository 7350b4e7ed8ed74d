import type { Configuration, MemberId, Seat } from "./types.ts";

export const noConfiguration: Configuration = { seats: [], voters: [], outgoing: [] };

export function isJoint(configuration: Configuration): boolean {
  return configuration.outgoing.length > 0;
}

/** A new disk under an old name has no seat, although it may replay entries that name it. */
export function seatOf(configuration: Configuration, who: MemberId): Seat | undefined {
  return configuration.seats.find((seat) => seat.name === who.name && seat.disk === who.disk);
}

export function votesIn(configuration: Configuration, who: MemberId): boolean {
  const listed = configuration.voters.includes(who.name) || configuration.outgoing.includes(who.name);
  return listed && seatOf(configuration, who) !== undefined;
}

/**
 * The configuration to append in order to reach `target`. If the voters differ it is joint, and its
 * seats are the target's followed by those of the outgoing voters that the target drops.
 */
export function towards(current: Configuration, target: Configuration): Configuration {
  const sameVoters =
    current.voters.length === target.voters.length && current.voters.every((name) => target.voters.includes(name));
  if (sameVoters) return target;
  const leaving = current.seats
    .filter(({ name }) => current.voters.includes(name) && !target.seats.some((seat) => seat.name === name))
    .map((seat) => ({ ...seat, leaving: true }));
  return { seats: [...target.seats, ...leaving], voters: target.voters, outgoing: current.voters };
}

export function leaveJoint({ seats, voters }: Configuration): Configuration {
  return { seats: seats.filter((seat) => !seat.leaving), voters, outgoing: [] };
}
