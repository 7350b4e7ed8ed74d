import { type GetStatusResponse, Outcome, type Receipt } from "@quorate/api/v1/membership";
import { Health, Phase } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { healthOf } from "../cluster/members.ts";
import { count, TraceLink, Voters } from "../shared/text.tsx";
import type { Answer } from "./change.ts";

export function Progress({
  learner,
  status,
}: {
  learner: string | undefined;
  status: GetStatusResponse | undefined;
}): VNode {
  const furthestBehind = useRef(0);
  const member = status?.members.find(({ name }) => name === learner);
  const lag = Number(member?.lag ?? 0);
  furthestBehind.current = Math.max(furthestBehind.current, lag);

  let text = "Waiting for the commit.";
  if (status?.transition) {
    text = status.transition.phase === Phase.JOINT ? "In joint consensus." : "Committing the new voters.";
  } else if (member && member.health !== Health.HEALTHY) {
    const behind = `${count(lag, "entry", "entries")} behind`;
    text = `Waiting for ${member.name} to catch up: ${healthOf(member).text.toLowerCase()}, ${behind}.`;
  }
  const measurable = member?.health === Health.CATCHING_UP && lag > 0;
  return (
    <div class="progress" role="status">
      <p>{text}</p>
      {measurable ? (
        <progress aria-label="Progress" key="known" value={1 - lag / furthestBehind.current} />
      ) : (
        <progress aria-label="Progress" key="unknown" />
      )}
      <p class="quiet">Closing this window does not cancel the change. Its outcome appears on the page.</p>
    </div>
  );
}

export function ReceiptView({ answer: { receipt, token } }: { answer: Answer }): VNode {
  const { outcome, term, index, rosterVersion, oldVoters, newVoters, traceId } = receipt as Receipt;
  return (
    <div class="notice good" role="status">
      <p>
        <strong>{outcome === Outcome.NO_CHANGE ? "Nothing had to change" : "Committed"}</strong> in term {String(term)}{" "}
        at index {String(index)}. The roster is at version {String(rosterVersion)}.
      </p>
      {oldVoters.join() !== newVoters.join() && (
        <p>
          Voters <Voters names={newVoters} others={oldVoters} mark="ins" />
        </p>
      )}
      {token && (
        <p>
          Copy the token now, since it is not shown again: <code class="whole">{token}</code>
        </p>
      )}
      <p>
        Trace <TraceLink traceId={traceId} />
      </p>
    </div>
  );
}
