import { isIPv4 } from "node:net";
import { Reason } from "@quorate/api/v1/errors";
import { Outcome } from "@quorate/api/v1/membership";
import {
  isDryRun,
  looksLikeSecret,
  type MembershipCommand,
  parseName,
  parseTokenName,
  targetOf,
} from "@quorate/policy";
import { checkName, traceIdOf } from "@quorate/state";
import type { Authority, Changed } from "../logic/authority.ts";
import type { Call } from "./call.ts";
import { unwrap } from "./errors.ts";

/** Runs a membership command, and records what became of it. */
export async function change(
  authority: Pick<Authority, "change">,
  command: MembershipCommand,
  call: Call,
): Promise<Changed> {
  const { caller, span, recorder } = call;
  const dryRun = isDryRun(command);
  const about = { actor: caller.actor, command: command.kind, target: recordedTarget(command) };
  span.set({ ...about, dryRun });

  const answer = await authority.change(command, caller);
  const traceId = traceIdOf(caller.traceparent);
  const receipt = answer.value?.receipt;
  if (receipt) {
    const outcome = Outcome[receipt.outcome]?.toLowerCase() ?? "";
    const result = { outcome, term: Number(receipt.term), index: Number(receipt.index) };
    span.set(result);
    recorder.commandDone({ ...about, ...result, traceId });
  }
  if (answer.refusal && !dryRun) {
    recorder.commandRefused({ ...about, detail: Reason[answer.refusal.reason] ?? "", traceId });
  }
  return unwrap(answer, caller);
}

/** What was typed as a name may be an address or a token, and then it is not recorded. */
function recordedTarget(command: MembershipCommand): string {
  const typed = targetOf(command);
  if (looksLikeSecret(typed) || isIPv4(typed.trim())) return "";
  if (command.kind === "revoke-lease") return checkName("lease name", typed) ? "" : typed;
  try {
    return command.kind.endsWith("-token") ? parseTokenName(typed) : parseName(typed);
  } catch {
    return "";
  }
}
