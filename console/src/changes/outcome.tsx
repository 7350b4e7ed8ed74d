import { type Effect, type GetStatusResponse, Outcome, type Receipt } from "@quorate/api/v1/membership";
import { Health, Phase } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { healthOf } from "../cluster/members.ts";
import { count, TraceLink, Voters } from "../shared/text.tsx";

export function EffectView({ effect }: { effect: Effect }): VNode {
  const { oldVoters, newVoters, oldFailureTolerance, newFailureTolerance } = effect;
  return (
    <>
      <table class="effect" aria-label="Dry run">
        <thead>
          <tr>
            <td />
            <th scope="col">Before</th>
            <th scope="col">After</th>
          </tr>
        </thead>
        <tbody>
          <tr>
            <th scope="row">Voters</th>
            <td>
              <Voters names={oldVoters} others={newVoters} mark="del" />
            </td>
            <td>
              <Voters names={newVoters} others={oldVoters} mark="ins" />
            </td>
          </tr>
          <tr>
            <th scope="row">Failure tolerance</th>
            <td>{oldFailureTolerance}</td>
            <td class={newFailureTolerance < oldFailureTolerance ? "bad" : ""}>{newFailureTolerance}</td>
          </tr>
        </tbody>
      </table>
      {effect.warnings.length > 0 && (
        <ul class="notice warn">
          {effect.warnings.map((warning) => (
            <li key={warning}>{warning}</li>
          ))}
        </ul>
      )}
      <p class="quiet">
        {effect.noChange && "The cluster is already as this asks. "}
        This was a dry run. It goes ahead only if the roster is still at version {String(effect.rosterVersion)}.
      </p>
    </>
  );
}

export function Progress({ learner, status }: { learner: string | undefined; status: GetStatusResponse }): VNode {
  const furthestBehind = useRef(0);
  const member = status.members.find(({ name }) => name === learner);
  const lag = Number(member?.lag ?? 0);
  furthestBehind.current = Math.max(furthestBehind.current, lag);

  let text = "Waiting for the commit.";
  if (status.transition) {
    text = status.transition.phase === Phase.JOINT ? "In joint consensus." : "Committing the new voters.";
  } else if (member && member.health !== Health.HEALTHY) {
    const behind = `${count(lag, "entry", "entries")} behind`;
    text = `Waiting for ${member.name} to catch up: ${healthOf(member).text.toLowerCase()}, ${behind}.`;
  }
  const measurable = member?.health === Health.CATCHING_UP && lag > 0;
  return (
    <div class="progress" role="status">
      <p>{text}</p>
      {measurable ? <progress key="known" value={1 - lag / furthestBehind.current} /> : <progress key="unknown" />}
      <p class="quiet">Closing this window does not cancel the change.</p>
    </div>
  );
}

export function ReceiptView({ receipt }: { receipt: Receipt }): VNode {
  const { outcome, term, index, rosterVersion, oldVoters, newVoters, traceId } = receipt;
  return (
    <div class="notice good" role="status">
      <p>
        <strong>{outcome === Outcome.NO_CHANGE ? "Nothing had to change" : "Committed"}</strong> in term {String(term)}{" "}
        at index {String(index)}. The roster is at version {String(rosterVersion)}.
      </p>
      <p>
        Voters <Voters names={newVoters} others={oldVoters} mark="ins" />
      </p>
      <p>
        Trace <TraceLink traceId={traceId} />
      </p>
    </div>
  );
}
