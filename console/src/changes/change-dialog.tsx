import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { FailureNotice } from "../shared/failure.tsx";
import { Input, onSubmit } from "../shared/form.tsx";
import type { Live } from "../shared/live.tsx";
import { Warnings } from "../shared/text.tsx";
import type { Change } from "./change.ts";
import { Progress, ReceiptView } from "./outcome.tsx";
import { Preview } from "./preview.tsx";
import { type Stage, useChange } from "./use-change.ts";

interface Props {
  readonly change: Change;
  readonly status: Live<GetStatusResponse | undefined>;
  onEnd(): void;
}

/** Takes a change from its form through a dry run to its receipt or refusal. Closed midway, it goes on in the page. */
export function ChangeDialog({ change, status, onEnd }: Props): VNode {
  const { stage, values, news, edit, advance } = useChange(change, status);
  const dialog = useRef<HTMLDialogElement>(null);
  const [open, setOpen] = useState(true);

  useEffect(() => {
    if (open && !dialog.current?.open) dialog.current?.showModal();
    // Never the confirming button: a key that is held down must not carry through the dry run.
    dialog.current?.querySelector<HTMLElement>(stage.kind === "editing" ? "input, select, textarea" : "h2")?.focus();
  }, [stage.kind, open]);

  function body(current: Stage): VNode | VNode[] {
    switch (current.kind) {
      case "editing":
        return change.fields.map((field) => (
          <Input key={field.name} field={values ? { ...field, initial: values[field.name] ?? "" } : field} />
        ));
      case "trying":
        return <p class="quiet">Running a dry run…</p>;
      case "reviewing":
        return <Preview change={change} values={values ?? {}} plan={current.plan} />;
      case "sending":
        return <Progress learner={change.awaits?.(values ?? {})} status={status.value} />;
      case "done":
        return <ReceiptView answer={current.answer} />;
      case "unknown":
        return <FailureNotice title="The outcome is unknown. Sending it again is safe." failure={current.failure} />;
      case "refused":
        return <FailureNotice title={titleOf(current)} failure={current.failure} />;
    }
  }

  if (!open) {
    return (
      <section class="panel stack tight" aria-label={change.title}>
        <header class="heading">
          <h2>{change.title}</h2>
          {stage.kind === "done" ? (
            <button type="button" onClick={onEnd}>
              Dismiss
            </button>
          ) : (
            <button type="button" onClick={() => setOpen(true)}>
              Open
            </button>
          )}
        </header>
        {body(stage)}
      </section>
    );
  }

  const labels: Partial<Record<Stage["kind"], string>> = {
    editing: "Preview",
    reviewing: change.verb,
    unknown: "Send again",
    refused: "Preview again",
  };
  const label = labels[stage.kind];
  const undecided = stage.kind === "reviewing" || stage.kind === "refused";
  return (
    <dialog
      ref={dialog}
      class="panel"
      aria-labelledby="change-title"
      onClose={() => (stage.kind === "sending" ? setOpen(false) : onEnd())}
    >
      <form onSubmit={onSubmit(advance)}>
        <header>
          <h2 id="change-title" tabindex={-1}>
            {change.title}
          </h2>
          <p class="quiet">{change.about}</p>
        </header>
        {undecided && news.length > 0 && (
          <Warnings lines={["The cluster has changed since you opened this.", ...news]} label="What has changed" />
        )}
        {body(stage)}
        <footer onClickCapture={ignoreSecondClick}>
          {undecided && change.fields.length > 0 && (
            <button class="back" type="button" onClick={edit}>
              Back
            </button>
          )}
          <button type="button" onClick={() => dialog.current?.close()}>
            {stage.kind === "editing" || stage.kind === "reviewing" ? "Cancel" : "Close"}
          </button>
          {label && (
            <button
              key={stage.kind}
              class="primary"
              type="submit"
              aria-disabled={stage.kind === "reviewing" && !stage.armed}
            >
              {label}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}

function titleOf({ dryRun, failure }: Extract<Stage, { kind: "refused" }>): string {
  if (!dryRun) return "Refused.";
  return failure.passing && !failure.reason ? "There is no preview." : "This would be refused.";
}

/** The second half of a double click, however slow, lands on whichever button the first has brought there. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
