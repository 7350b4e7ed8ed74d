import type { View } from "@quorate/api/internal/v1/control";
import type { Member, Roster } from "@quorate/api/storage/v1/log";
import type { TransferLeadershipRequest } from "@quorate/api/v1/membership";
import { Health, type Policy } from "@quorate/api/v1/roster";
import { memberOf, refuse } from "@quorate/state";
import { quote, sameZone } from "./input.ts";
import { type Decision, noChange, type Situation, unknownMember } from "./step.ts";
import { isHealthy, progressOf } from "./tolerance.ts";

/** Why a voter should leave leading to others, from the weakest reason to the strongest. */
export const reluctance = { none: 0, outsideZone: 1, neverLead: 2, maintenance: 3 } as const;

export function reluctanceOf({ policy }: Roster, member: Member | undefined): number {
  if (member?.maintenance) return reluctance.maintenance;
  if (member?.neverLead) return reluctance.neverLead;
  const zone = policy?.preferredLeaderZone;
  return zone && !sameZone(member?.zone ?? "", zone) ? reluctance.outsideZone : reluctance.none;
}

/** The other voters, the fittest to take over first. Those with less than `tolerated` reluctance count alike. */
export function successorsOf(view: View, roster: Roster, tolerated: number = reluctance.none): Member[] {
  const rank = (member: Member): number =>
    (isHealthy(view, member.name) ? 0 : 2 ** 50) +
    Math.max(tolerated, reluctanceOf(roster, member)) * 2 ** 40 +
    Number(progressOf(view, member.name).lag);
  return roster.members.filter(({ name, voter }) => voter && name !== view.leader).sort((a, b) => rank(a) - rank(b));
}

/** A preference that no voter can meet, as after a typing mistake. */
export function warnOfPreferredZone(
  policy: Policy | undefined,
  voters: readonly Pick<Member, "zone" | "neverLead">[],
): string[] {
  const preferred = policy?.preferredLeaderZone;
  if (!preferred || voters.some(({ zone, neverLead }) => sameZone(zone, preferred) && !neverLead)) return [];
  return [`preferred_leader_zone has no effect: no voter that may lead is in the zone ${quote(preferred)}`];
}

export function reviewTransfer(
  { view, roster }: Situation,
  { name, expectedTerm }: TransferLeadershipRequest,
): Decision {
  // First, since a transfer that is tried again may itself have ended the expected term.
  if (name === view.leader) return noChange;
  if (expectedTerm !== undefined && expectedTerm !== view.term) {
    return refuse(
      "STALE_ROSTER",
      `leadership has moved since term ${expectedTerm}: ${view.leader} leads in term ${view.term}`,
    );
  }
  const successor = name || successorsOf(view, roster, reluctance.outsideZone)[0]?.name;
  if (!successor) return refuse("LAST_VOTER", `${view.leader} is the only voter, so nobody else can lead`);
  const member = memberOf(roster, successor);
  if (!member) return unknownMember(successor);
  if (!member.voter)
    return refuse("INVALID_REQUEST", `${successor} is a learner, and only a voter leads: promote it first`);
  if (member.maintenance) {
    return refuse(
      "NEVER_LEADS",
      `${successor} is in maintenance: end that with \`quorate member resume ${successor}\``,
    );
  }
  if (member.neverLead) {
    const command = `quorate member update ${successor} --no-never-lead`;
    return refuse("NEVER_LEADS", `${successor} is marked never-lead: to let it lead, run \`${command}\``);
  }
  const { health, problem } = progressOf(view, successor);
  // The leader would hold writes back for a whole election timeout before it gave up.
  if (health !== Health.HEALTHY && health !== Health.CATCHING_UP) {
    return refuse("NODE_UNREACHABLE", `${successor} cannot take over: ${problem}`);
  }
  const zone = quote(roster.policy?.preferredLeaderZone ?? "");
  const undone =
    reluctanceOf(roster, member) === reluctance.outsideZone &&
    roster.members.some((other) => other.voter && reluctanceOf(roster, other) === reluctance.none);
  const warning = `${successor} is outside the preferred zone ${zone}, so leadership will move back there by itself`;
  return { successor, awaits: successor, detail: `from ${view.leader}`, warnings: undone ? [warning] : [] };
}
