import { JoinMode, type Policy, Promotion } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import { ChangeButton } from "../changes/change-host.tsx";
import { editPolicy } from "../changes/policy-change.ts";
import { Facts, inMebibytes, secondsOf } from "../shared/text.tsx";

export function PolicyView({ policy, editable }: { policy: Policy; editable: boolean }): VNode {
  const replaceAfter = secondsOf(policy.replaceFailedAfter);
  const facts = {
    Promotion: Promotion[policy.promotion ?? 0]?.toLowerCase(),
    "Target voters": policy.targetVoters,
    Joining: JoinMode[policy.join ?? 0]?.toLowerCase(),
    "Self-healing": replaceAfter > 0 ? `after ${replaceAfter} s` : "off",
    "Zone tolerance": policy.requireZoneTolerance ? "required" : "optional",
    "Leader's zone": policy.preferredLeaderZone || "any",
    "Rebalance zones": policy.rebalanceZones ? "on" : "off",
    "Extra voters": policy.demoteExtraVoters ? "demoted" : "kept",
    "Most data": policy.maxBytes === undefined ? "no limit" : inMebibytes(policy.maxBytes),
  };
  return (
    <section class="panel policy" aria-label="Policy">
      <header>
        <p class="eyebrow">Policy</p>
        {editable && <ChangeButton change={editPolicy(policy)} />}
      </header>
      <Facts facts={facts} />
    </section>
  );
}
