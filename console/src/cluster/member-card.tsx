import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { Member } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import { ChangeButton } from "../changes/change-host.tsx";
import { changesFor } from "../changes/member-changes.ts";
import { count, formatTime } from "../shared/text.tsx";
import { inConsoleWords } from "../shared/wording.ts";
import { healthOf, isVoter } from "./members.ts";

interface Props {
  readonly member: Member;
  readonly status: GetStatusResponse;
  readonly changeable: boolean;
}

export function MemberCard({ member, status, changeable }: Props): VNode {
  const { name, address, lag, keys, softwareVersion, problem, notPromotedBecause } = member;
  const { text, tone } = healthOf(member);
  const role = isVoter(member) ? "Voter" : member.held ? "Held learner" : "Learner";
  const figures = [
    !status.stale && `lag ${lag.toLocaleString("en")}`,
    keys > 0n && count(keys, "key"),
    softwareVersion && `v${softwareVersion}`,
  ];
  return (
    <article
      class={`panel member ${isVoter(member) ? "" : "learner"} ${tone === "bad" ? "failing" : ""}`}
      aria-label={name}
    >
      <header>
        <h4>{name}</h4>
        {status.leader === name && <span class="tag leader">Leader</span>}
        <span class="tag">{role}</span>
        {member.neverLead && <span class="tag">Never leads</span>}
      </header>
      <p class="quiet">
        <code>{address || "no address"}</code>
      </p>
      <p class="health">
        <span class={tone}>
          <i class={`dot ${tone}`} /> {text}
        </span>
        <span class="quiet">{figures.filter(Boolean).join(" · ")}</span>
      </p>
      {member.maintenanceUntil && <p class="warn">In maintenance until {formatTime(member.maintenanceUntil)} UTC</p>}
      {problem && <p class="reason">{inConsoleWords(problem)}</p>}
      {notPromotedBecause && <p class="reason">Not a voter: {inConsoleWords(notPromotedBecause)}</p>}
      {changeable && (
        <footer>
          {changesFor(member, status).map((change) => (
            <ChangeButton key={change.verb} change={change} brief />
          ))}
        </footer>
      )}
    </article>
  );
}
