import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { Member } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import { type Change, changesFor } from "../changes/changes.ts";
import { count } from "../shared/text.tsx";
import { healthOf, isVoter } from "./members.ts";

interface Props {
  readonly member: Member;
  readonly status: GetStatusResponse;
  /** Absent if the caller may change nothing. */
  readonly onChange: ((change: Change) => void) | undefined;
}

export function MemberCard({ member, status, onChange }: Props): VNode {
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
      {problem && <p class="reason">{problem}</p>}
      {notPromotedBecause && <p class="reason">Not a voter: {notPromotedBecause}</p>}
      {onChange && (
        <footer>
          {changesFor(member, status).map((change) => (
            <button
              key={change.verb}
              class="plain"
              type="button"
              aria-label={change.title}
              onClick={() => onChange(change)}
            >
              {change.verb}
            </button>
          ))}
        </footer>
      )}
    </article>
  );
}
