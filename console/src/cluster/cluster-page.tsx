import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ChangeDialog } from "../changes/change-dialog.tsx";
import { addMember, type Change } from "../changes/changes.ts";
import { editPolicy } from "../changes/policy-change.ts";
import { useSession } from "../session.ts";
import { Headline } from "./headline.tsx";
import { MemberCard } from "./member-card.tsx";
import { byZone } from "./members.ts";
import { PolicyView } from "./policy-view.tsx";
import { TransitionView } from "./transition.tsx";

export function ClusterPage({ status, connected }: { status: GetStatusResponse; connected: boolean }): VNode {
  const { caller } = useSession();
  const [change, setChange] = useState<Change>();
  const { policy, members, quorumLost } = status;
  // The alarm already says so.
  const warnings = status.warnings.filter((warning) => !warning.startsWith("the quorum is lost"));
  const fixed = status.authority?.staticRoster;
  const onChange = caller.scopes.includes("administration:write") && !fixed && !quorumLost ? setChange : undefined;
  const transition = status.transition ?? status.lastChange;
  return (
    <>
      <div class={connected ? "stack" : "stack outdated"}>
        <Headline status={status} />
        {warnings.length > 0 && (
          <ul class="notice warn" aria-label="Warnings">
            {warnings.map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        )}
        <section>
          <header class="heading">
            <h2>Members</h2>
            {onChange && (
              <button type="button" onClick={() => onChange(addMember)}>
                Add a member
              </button>
            )}
          </header>
          <div class="zones">
            {byZone(members).map(([zone, inZone], _, zones) => (
              <section key={zone} class={zones.length === 1 ? "zone only" : "zone"} aria-label={zone || "No zone"}>
                <h3>{zone || "No zone"}</h3>
                {inZone.map((member) => (
                  <MemberCard key={member.name} member={member} status={status} onChange={onChange} />
                ))}
              </section>
            ))}
          </div>
        </section>
        <div class="pair">
          {transition && <TransitionView transition={transition} />}
          {policy && !fixed && <PolicyView policy={policy} onEdit={onChange && (() => onChange(editPolicy(policy)))} />}
        </div>
      </div>
      {change && <ChangeDialog change={change} status={status} onClose={() => setChange(undefined)} />}
    </>
  );
}
