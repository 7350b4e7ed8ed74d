import type { Member, Roster } from "@quorate/api/storage/v1/log";
import { memberOf, withMember } from "@quorate/state";
import { changesVoters } from "../guards.ts";
import { describeChanges } from "./goal.ts";

/**
 * The rosters on the way to a goal, which is the last. All voters change in one joint step, since that needs only a
 * majority of the old voters and one of the new, and so is never less tolerant than the lower of the two.
 *
 * Before it comes what can only help: new learners, and moves to addresses where the member answers. After it comes
 * what can only harm: moves to addresses where it does not. Marks and policy change with the voters, so that leadership
 * has only one reason to move.
 */
export function stagesTo(
  roster: Roster,
  goal: Roster,
  answers: (member: Member) => boolean,
  declaredVoters: readonly string[],
): Roster[] {
  if (!changesVoters(roster, goal)) return [goal];
  let [prepared, swapped] = [roster, goal as Roster];
  for (const member of swapped.members) {
    const old = memberOf(roster, member.name);
    // One that is left to the policy is not held, or a command that resumes would take that for an operator's hold.
    if (!old)
      prepared = withMember(prepared, {
        ...member,
        voter: false,
        held: member.held || declaredVoters.includes(member.name),
        controlEndpoint: "",
      });
    else if (old.address === member.address) continue;
    else if (answers(member)) prepared = withMember(prepared, { ...old, address: member.address });
    else if (old.voter) swapped = withMember(swapped, { ...member, address: old.address });
  }
  return [roster, prepared, swapped, goal].filter(
    (stage, at, all) => at > 0 && describeChanges(all[at - 1] as Roster, stage).length > 0,
  );
}
