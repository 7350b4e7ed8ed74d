import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { VNode } from "preact";
import { count, Facts } from "../shared/text.tsx";
import { healthOf, isVoter, type Tone } from "./members.ts";

function verdictOf({ authority, quorumLost, stale, failureTolerance }: GetStatusResponse): [string, Tone] {
  if (authority?.staticRoster) return ["A static roster", "none"];
  if (quorumLost) return ["No quorum", "bad"];
  if (stale) return ["Waiting for a leader", "warn"];
  if (failureTolerance === 0) return ["No voter to spare", "warn"];
  return [`${count(failureTolerance, "voter")} can fail`, "good"];
}

export function Headline({ status }: { status: GetStatusResponse }): VNode {
  const [verdict, tone] = verdictOf(status);
  const voters = status.members.filter(isVoter);
  const healthy = voters.filter((voter) => healthOf(voter).tone === "good").length;
  const zoned = voters.some(({ zone }) => zone !== "") && !status.stale;
  const facts = {
    Leader: status.leader || "none",
    Term: status.term || "not known",
    "Roster version": status.rosterVersion,
  };
  return (
    <section class="panel headline">
      <div>
        <p class="eyebrow">Failure tolerance</p>
        <h1 class={tone} aria-live="polite">
          {verdict}
        </h1>
        <p class="seats">
          <span aria-hidden="true">
            {voters.map((voter) => (
              <i key={voter.name} class={`dot ${healthOf(voter).tone}`} />
            ))}
          </span>
          {status.authority?.staticRoster
            ? "This authority runs no consensus."
            : `${healthy} of ${count(voters.length, "voter")} healthy, ${Math.floor(voters.length / 2) + 1} needed.`}
          {zoned &&
            (status.survivesZoneLoss
              ? " Survives the loss of any one zone."
              : " Losing one zone could cost the quorum.")}
          {status.stale && " No quorum confirmed this view."}
        </p>
      </div>
      <Facts facts={facts} />
    </section>
  );
}
