import type { Change, Roster } from "@quorate/api/storage/v1/log";
import { Promotion } from "@quorate/api/v1/roster";
import { must, show } from "./violation.ts";

const votersIn = (roster: Roster) => roster.members.filter((member) => member.voter);

/** What must hold of every committed change of the roster. */
export function checkChange(before: Roster, change: Change, formerDisks: ReadonlySet<string>): void {
  const after = change.roster;
  if (!after) return;
  const about = () =>
    show({ command: change.command, target: change.target, before: before.members, after: after.members });
  const { promotion, targetVoters = 0, replaceFailedAfter } = before.policy ?? {};
  const automatic = promotion === Promotion.AUTOMATIC;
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
    if (change.origin?.actor !== "system:autopilot" && change.command !== "join") continue;
    must(!old?.held || (member.held && !member.voter), "automation never promotes or frees a held learner", about);
  }
  if (automatic && has < had && ["demote", "remove"].includes(change.command)) {
    must(has >= targetVoters || change.detail.includes("below target"), "the floor holds unless it is waived", about);
  }
  if (change.origin?.actor !== "system:autopilot" || change.command === "") return;
  must(automatic, "nothing is automatic in manual mode", about);
  if (change.command === "promote")
    must(has === had + 1 && has <= targetVoters, "promotion stops at the target", about);
  else
    must(
      has === had && replaceFailedAfter?.seconds,
      "only self-healing takes a vote away, and it keeps the count",
      about,
    );
}
