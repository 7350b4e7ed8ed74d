import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { FailureNotice } from "../shared/failure.tsx";
import { Input, onSubmit, type Values } from "../shared/form.tsx";
import type { Change } from "./changes.ts";
import { EffectView, Progress, ReceiptView } from "./outcome.tsx";
import { type Stage, useChange } from "./use-change.ts";

interface Props {
  readonly change: Change;
  readonly status: GetStatusResponse;
  onClose(): void;
}

/** Takes a change from its form through a dry run to its receipt or refusal. */
export function ChangeDialog({ change, status, onClose }: Props): VNode {
  const { stage, values, edit, preview, confirm } = useChange(change);
  const dialog = useRef<HTMLDialogElement>(null);
  const hasForm = change.fields.length > 0;

  useEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
    // Never the confirming button: a key that is held down must not carry through the dry run.
    dialog.current?.querySelector<HTMLElement>(stage.kind === "editing" ? "input, select" : "h2")?.focus();
  }, [stage.kind]);

  function body(current: Stage): VNode | VNode[] {
    switch (current.kind) {
      case "editing":
        return change.fields.map((field) => (
          <Input key={field.name} field={values ? { ...field, initial: values[field.name] ?? "" } : field} />
        ));
      case "trying":
        return <p class="quiet">Running a dry run…</p>;
      case "reviewing":
        return <EffectView effect={current.plan.effect} />;
      case "sending":
        return <Progress learner={change.awaits?.(values ?? {})} status={status} />;
      case "done":
        return <ReceiptView receipt={current.receipt} />;
      case "unknown":
        return <FailureNotice title="The outcome is unknown. Sending it again is safe." failure={current.failure} />;
      case "refused":
        return (
          <FailureNotice title={current.dryRun ? "This would be refused." : "Refused."} failure={current.failure} />
        );
    }
  }

  function advance(entered: Values): void {
    if (stage.kind === "editing") preview(entered);
    else if (stage.kind === "refused") preview(values ?? {});
    else if (stage.kind === "reviewing" || stage.kind === "unknown") confirm(stage.plan);
  }

  const labels: Partial<Record<Stage["kind"], string>> = {
    editing: "Preview",
    reviewing: change.verb,
    unknown: "Send again",
    refused: "Preview again",
  };
  const label = labels[stage.kind];
  return (
    <dialog ref={dialog} class="panel" aria-labelledby="change-title" onClose={onClose}>
      <form onSubmit={onSubmit(advance)}>
        <header>
          <h2 id="change-title" tabindex={-1}>
            {change.title}
          </h2>
          <p class="quiet">{change.about}</p>
        </header>
        {body(stage)}
        <footer>
          {hasForm && (stage.kind === "reviewing" || stage.kind === "refused") && (
            <button class="back" type="button" onClick={edit}>
              Back
            </button>
          )}
          <button type="button" onClick={() => dialog.current?.close()}>
            {stage.kind === "editing" || stage.kind === "reviewing" ? "Cancel" : "Close"}
          </button>
          {label && (
            <button key={stage.kind} class="primary" type="submit">
              {label}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
