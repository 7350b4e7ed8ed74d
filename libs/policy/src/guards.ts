import type { Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Transition } from "@quorate/api/v1/roster";
import { limits, memberOf, refuse, votersOf } from "@quorate/state";

// No policy waives these. The authority checks them for an early answer, and the leader again.

export function changesVoters(before: Roster, after: Roster | undefined): after is Roster {
  return after !== undefined && votersOf(before).join() !== votersOf(after).join();
}

export function checkVoterCount(roster: Roster): Refusal | undefined {
  const voters = votersOf(roster).length;
  if (voters === 0) return refuse("LAST_VOTER", "that would leave no voter: promote another member first");
  if (voters <= limits.voters) return undefined;
  return refuse("LIMIT_EXCEEDED", `the cluster is at its limit of ${limits.voters} voters: replace or demote one`);
}

/** A recovery can leave only such voters, and must not block the way out. */
export function checkSomeoneLeads(before: Roster, after: Roster): Refusal | undefined {
  const anyLeads = ({ members }: Roster): boolean => members.some(({ voter, neverLead }) => voter && !neverLead);
  // A reseat takes the vote only to give it back, and the lost disk could not lead anyway.
  const returns = after.members.some(
    ({ name, reseating, neverLead }) => reseating && !neverLead && memberOf(before, name)?.voter,
  );
  if (anyLeads(after) || !anyLeads(before) || returns) return undefined;
  return refuse("NEVER_LEADS", "every voter would be marked never-lead: first let another lead, with --no-never-lead");
}

export function checkKeys(name: string, keys: number, heir: string, how = "with --keys-to"): Refusal | undefined {
  if (keys === 0 || heir !== "") return undefined;
  const owned = `${keys.toLocaleString("en")} ${keys === 1 ? "key" : "keys"}`;
  return refuse("MEMBER_OWNS_KEYS", `${name} is home to ${owned}: name a member to inherit ${how}`);
}

export function transitionInFlight({ command, target, actor }: Transition): Refusal {
  return refuse(
    "TRANSITION_IN_FLIGHT",
    `\`${`${command} ${target}`.trim()}\` by ${actor} is in flight: retry once it has finished`,
  );
}
