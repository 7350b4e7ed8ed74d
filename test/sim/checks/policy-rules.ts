import type { Change, Roster } from "@quorate/api/storage/v1/log";
import { Promotion } from "@quorate/api/v1/roster";
import { must, show } from "./violation.ts";

export const votersIn = (roster: Roster) => roster.members.filter((member) => member.voter);

/** For each voter, how many share its zone, summed. It is least where the voters are spread best. */
export function crowdingOf(zones: readonly string[]): number {
  return zones.reduce((sum, zone) => sum + zones.filter((other) => other === zone).length, 0);
}

/** What must hold of every committed change of the roster. */
export function checkChange(before: Roster, change: Change, formerDisks: ReadonlySet<string>): void {
  const after = change.roster;
  if (!after) return;
  const about = () =>
    show({ command: change.command, target: change.target, before: before.members, after: after.members });
  const { promotion, targetVoters = 0 } = before.policy ?? {};
  const [had, has] = [votersIn(before).length, votersIn(after).length];
  const mayRise = had === 0 || change.command === "upgrade";
  must(mayRise || after.clusterVersion === before.clusterVersion, "only an upgrade changes the cluster version", about);
  must(has >= 1 && has <= 9, "there are one to nine voters", about);
  must(
    new Set(after.members.map(({ address }) => address || {})).size === after.members.length,
    "addresses are unique",
    about,
  );
  for (const member of after.members) {
    const old = before.members.find(({ name }) => name === member.name);
    must(!formerDisks.has(member.disk), "a removed disk never rejoins", about);
    must(had === 0 || !member.voter || old?.disk === member.disk, "a new disk is a learner first", about);
  }
  // A recovery can leave none, and a reseat takes a vote only to give it back.
  const anyMayLead = (roster: Roster) => votersIn(roster).some(({ neverLead }) => !neverLead);
  must(anyMayLead(after) || !anyMayLead(before) || change.command === "reseat", "some voter may lead", about);
  if (promotion === Promotion.AUTOMATIC && has < had && ["demote", "remove"].includes(change.command)) {
    must(has >= targetVoters || change.detail.includes("below target"), "the floor holds unless it is waived", about);
  }
  if (change.origin?.actor === "system:autopilot") checkAutomatic(before, after, change.command, about);
}

function checkAutomatic(before: Roster, after: Roster, command: string, about: () => string): void {
  const { promotion, targetVoters = 0, replaceFailedAfter, rebalanceZones, demoteExtraVoters } = before.policy ?? {};
  const [had, has] = [votersIn(before), votersIn(after)];
  const gained = has.filter(({ name }) => !had.some((voter) => voter.name === name)).length;
  const lost = had.length + gained - has.length;
  if (gained + lost === 0) return;
  must(promotion === Promotion.AUTOMATIC, "nothing is automatic in manual mode", about);
  must(gained <= 1 && lost <= 1, "automation takes one step at a time", about);
  if (lost === 0) must(has.length <= targetVoters, "promotion stops at the target", about);
  else if (gained === 0) must(demoteExtraVoters && has.length >= targetVoters, "demotion stops at the target", about);
  else if (command === "rebalance") {
    const [was, is] = [had, has].map((voters) => crowdingOf(voters.map(({ zone }) => zone)));
    must(rebalanceZones && is < was, "rebalancing only improves the spread", about);
  } else must(replaceFailedAfter?.seconds, "self-healing acts only if it is switched on", about);
}
