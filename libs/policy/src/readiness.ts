import type { View } from "@quorate/api/internal/v1/control";
import type { Refusal } from "@quorate/api/v1/errors";
import { Health } from "@quorate/api/v1/roster";
import { memberOf, noRoster, refuse } from "@quorate/state";
import type { MembershipCommand } from "./command.ts";
import { progressOf } from "./tolerance.ts";

export function describeLag({ problem, lag }: { readonly problem: string; readonly lag: bigint }): string {
  const behind = `${lag.toLocaleString("en")} ${lag === 1n ? "entry" : "entries"} behind`;
  return problem === "" ? behind : `${problem} (${behind})`;
}

/** Why a learner cannot be made a voter yet. Empty if it can. */
export function whyNotReady(view: View, name: string): string {
  const progress = progressOf(view, name);
  if (progress.health === Health.UNSPECIFIED) return progress.problem;
  return progress.health === Health.HEALTHY ? "" : describeLag(progress);
}

/** For a command whose time ran out while it waited for a member. `unseated` says that it had taken a vote away. */
export function refuseAsLate(view: View, { kind }: MembershipCommand, name: string, unseated: boolean): Refusal {
  const late = `${name} did not catch up in time: ${whyNotReady(view, name)}`;
  if (kind === "transfer") return refuse("NODE_UNREACHABLE", `${late}; the leader stays`);
  if (memberOf(view.roster ?? noRoster, name)?.voter) {
    return refuse("QUORUM_AT_RISK", `${late}; the quorum would rest on it, so run the command again once it has`);
  }
  const outcome = unseated ? "" : "; it stays a learner and the voters are unchanged; the same command resumes";
  return refuse("LEARNER_NOT_READY", late + outcome);
}
