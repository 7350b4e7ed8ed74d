import { JoinMode, type Policy, Promotion } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import { inMebibytes, secondsOf } from "../shared/text.tsx";

export function PolicyView({ policy, onEdit }: { policy: Policy; onEdit: (() => void) | undefined }): VNode {
  const replaceAfter = secondsOf(policy.replaceFailedAfter);
  const facts = {
    Promotion: Promotion[policy.promotion ?? 0]?.toLowerCase(),
    "Target voters": policy.targetVoters,
    Joining: JoinMode[policy.join ?? 0]?.toLowerCase(),
    "Self-healing": replaceAfter > 0 ? `after ${replaceAfter} s` : "off",
    "Zone tolerance": policy.requireZoneTolerance ? "required" : "optional",
    "Leader's zone": policy.preferredLeaderZone || "any",
    "Most data": policy.maxBytes === undefined ? "no limit" : inMebibytes(policy.maxBytes),
  };
  return (
    <section class="panel policy" aria-label="Policy">
      <header>
        <p class="eyebrow">Policy</p>
        {onEdit && (
          <button class="plain" type="button" onClick={onEdit}>
            Edit policy
          </button>
        )}
      </header>
      <dl class="facts">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd data-fact={name}>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
