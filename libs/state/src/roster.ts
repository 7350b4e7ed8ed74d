import { create } from "@bufbuild/protobuf";
import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import { type Member, type Roster, RosterSchema } from "@quorate/api/storage/v1/log";
import { JoinMode, type Policy, PolicySchema, Promotion } from "@quorate/api/v1/roster";
import type { Configuration } from "@quorate/raft";

export const defaultPolicy: Policy = create(PolicySchema, {
  promotion: Promotion.AUTOMATIC,
  targetVoters: 5,
  join: JoinMode.OPEN,
  replaceFailedAfter: durationFromMs(0),
  requireZoneTolerance: false,
  preferredLeaderZone: "",
  maxLeaseTtl: durationFromMs(5 * 60_000),
  maxKeys: 1_000_000,
});

/** The roster of a node that has applied nothing. */
export const noRoster: Roster = create(RosterSchema, { policy: defaultPolicy });

export function memberOf(roster: Roster, name: string): Member | undefined {
  return roster.members.find((member) => member.name === name);
}

export function votersOf(roster: Roster): string[] {
  return roster.members.filter((member) => member.voter).map((member) => member.name);
}

/** Adds the member, or replaces the one of its name. */
export function withMember(roster: Roster, member: Member): Roster {
  const members = [...withoutMember(roster, member.name).members, member];
  return { ...roster, members: members.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

export function withoutMember(roster: Roster, name: string): Roster {
  return { ...roster, members: roster.members.filter((member) => member.name !== name) };
}

export function configurationOf(roster: Roster): Configuration {
  const seats = roster.members.map(({ name, disk, address }) => ({ name, disk, address }));
  return { seats, voters: votersOf(roster), outgoing: [] };
}

export function maxLeaseMs({ policy }: Roster): number {
  return policy?.maxLeaseTtl ? durationMs(policy.maxLeaseTtl) : 0;
}
