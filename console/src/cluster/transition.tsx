import { Phase, type Transition } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import { TraceLink, Voters } from "../shared/text.tsx";

/** A joint phase usually lasts milliseconds, so a finished change is drawn with the steps that it went through. */
export function TransitionView({ transition }: { transition: Transition }): VNode {
  const { command, target, actor, oldVoters, newVoters, phase, traceId } = transition;
  const applied = phase === Phase.APPLIED;
  const joint = oldVoters.join() !== newVoters.join() && command !== "bootstrap" && command !== "recover";
  const step = (own: Phase): { class: string; "aria-current"?: "step" } =>
    phase === own ? { class: "current", "aria-current": "step" } : { class: phase > own ? "done" : "" };
  return (
    <section class="panel transition" aria-label={applied ? "Last change" : "Change in flight"}>
      <p class="eyebrow">{applied ? "Last change" : "Change in flight"}</p>
      <p>
        <strong>
          {command} {target}
        </strong>{" "}
        <span class="quiet">
          by <bdi>{actor}</bdi>
          {traceId && (
            <>
              {" · trace "}
              <TraceLink traceId={traceId} short />
            </>
          )}
        </span>
      </p>
      {joint ? (
        <ol class="steps">
          <li class="done">
            <b>Old voters</b>
            <Voters names={oldVoters} others={newVoters} mark="del" />
          </li>
          <li {...step(Phase.JOINT)}>
            <b>Joint consensus</b>
            <span class="quiet">{phase === Phase.JOINT ? "Waiting for" : "Passed with"} a majority of each set</span>
          </li>
          <li {...step(Phase.FINAL)}>
            <b>New voters</b>
            <Voters names={newVoters} others={oldVoters} mark="ins" />
          </li>
        </ol>
      ) : (
        <p class="quiet">
          Voters <Voters names={newVoters} others={oldVoters} mark="ins" />
        </p>
      )}
    </section>
  );
}
