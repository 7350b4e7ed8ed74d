import type { VNode } from "preact";
import { ChangeButton } from "../changes/change-host.tsx";
import { addMember } from "../changes/member-changes.ts";
import { applyRoster } from "../changes/roster-change.ts";
import { useSession } from "../session.ts";
import type { PageProps } from "../shared/page.ts";
import { Warnings } from "../shared/text.tsx";
import { Headline } from "./headline.tsx";
import { MemberCard } from "./member-card.tsx";
import { byZone } from "./members.ts";
import { PolicyView } from "./policy-view.tsx";
import { TransitionView } from "./transition.tsx";

export function ClusterPage({ status }: PageProps): VNode | null {
  const { may } = useSession();
  if (!status) return null;
  const { policy, members, quorumLost } = status;
  // The alarm already says so.
  const warnings = status.warnings.filter((warning) => !warning.startsWith("the quorum is lost"));
  const automation = status.automation.filter((words) => !warnings.includes(words));
  const fixed = status.authority?.staticRoster;
  const changeable = may("administration:write") && !fixed && !quorumLost;
  const transition = status.transition ?? status.lastChange;
  return (
    <>
      <Headline status={status} />
      <Warnings lines={warnings} label="Warnings" />
      {automation.length > 0 && <p class="notice">Automation: {automation.join("; ")}.</p>}
      <section>
        <header class="heading">
          <h2>Members</h2>
          {changeable && (
            <div class="buttons">
              {status.clusterVersion > 1 && <ChangeButton change={applyRoster} />}
              <ChangeButton change={addMember(status)} />
            </div>
          )}
        </header>
        <div class="zones">
          {byZone(members).map(([zone, inZone], _, zones) => (
            <section key={zone} class={zones.length === 1 ? "zone only" : "zone"} aria-label={zone || "No zone"}>
              <h3>{zone || "No zone"}</h3>
              {inZone.map((member) => (
                <MemberCard key={member.name} member={member} status={status} changeable={changeable} />
              ))}
            </section>
          ))}
        </div>
      </section>
      <div class="pair">
        {transition && <TransitionView transition={transition} />}
        {policy && !fixed && <PolicyView policy={policy} editable={changeable} />}
      </div>
    </>
  );
}
