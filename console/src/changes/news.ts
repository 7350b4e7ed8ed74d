import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { healthOf } from "../cluster/members.ts";
import { comparePolicies } from "./policy-change.ts";

/** What has happened between two statuses that bears on a change. */
export function newsBetween(before: GetStatusResponse | undefined, after: GetStatusResponse | undefined): string[] {
  if (!before || !after) return [];
  const { lastChange: last, leader, rosterVersion } = after;
  const members = after.members.flatMap((member) => {
    const old = before.members.find(({ name }) => name === member.name);
    if (!old) return `${member.name} is a new member.`;
    return old.health === member.health ? [] : `${member.name} is now: ${healthOf(member).text.toLowerCase()}.`;
  });
  const settings = before.policy && after.policy ? comparePolicies(before.policy, after.policy) : [];
  const by = last ? ` The last change was “${`${last.command} ${last.target}`.trim()}”, by ${last.actor}.` : "";
  return [
    ...(rosterVersion === before.rosterVersion
      ? []
      : [`The roster went from version ${before.rosterVersion} to ${rosterVersion}.${by}`]),
    ...(after.term === before.term
      ? []
      : [`There was an election: ${leader || "nobody"} leads in term ${after.term}.`]),
    ...settings.map(([label, was, is]) => `${label} went from ${was} to ${is}.`),
    ...members,
  ];
}
