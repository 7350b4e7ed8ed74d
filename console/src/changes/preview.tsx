import type { PlannedStep } from "@quorate/api/v1/membership";
import type { ComponentChildren, VNode } from "preact";
import type { Values } from "../shared/form.tsx";
import { Voters, Warnings } from "../shared/text.tsx";
import type { Change } from "./change.ts";
import type { Plan } from "./use-change.ts";

type Row = readonly [what: string, before: ComponentChildren, after: ComponentChildren];

export function Preview({
  change,
  values,
  plan: { effect, status },
}: {
  change: Change;
  values: Values;
  plan: Plan;
}): VNode {
  const { oldVoters, newVoters, oldFailureTolerance: before, newFailureTolerance: after } = effect;
  const rows: Row[] = [...((status && change.compare?.(values, status)) ?? [])];
  if (!change.besideRoster) {
    rows.push(
      [
        "Voters",
        <Voters key="old" names={oldVoters} others={newVoters} mark="del" />,
        <Voters key="new" names={newVoters} others={oldVoters} mark="ins" />,
      ],
      [
        "Failure tolerance",
        before,
        <span key="new" class={after < before ? "bad" : ""}>
          {after}
        </span>,
      ],
    );
  }
  return (
    <>
      {rows.length > 0 && (
        <table class="effect" aria-label="Dry run">
          <thead>
            <tr>
              <td />
              <th scope="col">Before</th>
              <th scope="col">After</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(([what, old, next]) => (
              <tr key={what}>
                <th scope="row">{what}</th>
                <td>{old}</td>
                <td>{next}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {effect.steps.length > 0 && <Steps steps={effect.steps} />}
      <Warnings lines={effect.warnings} label="Warnings" />
      <p class="quiet">
        {effect.noChange && "The cluster is already as this asks. "}
        This was a dry run. It goes ahead only if the roster is still at version {String(effect.rosterVersion)}.
      </p>
    </>
  );
}

function Steps({ steps }: { steps: PlannedStep[] }): VNode {
  return (
    <ol class="plan" aria-label="Steps">
      {steps.map(({ changes, voters, failureTolerance }) => (
        <li key={changes.join()}>
          {changes.join("; ")}
          <small>
            Then {voters.join(", ")} vote, and the failure tolerance is {failureTolerance}.
          </small>
        </li>
      ))}
    </ol>
  );
}
