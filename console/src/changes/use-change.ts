import type { Effect, Receipt } from "@quorate/api/v1/membership";
import { useEffect, useState } from "preact/hooks";
import { useSession } from "../session.ts";
import { describeFailure, type Failure } from "../shared/failure.tsx";
import type { Values } from "../shared/form.tsx";
import type { Change } from "./changes.ts";

/** One reviewed change. Every attempt at it has the same key and expects the same roster version. */
export interface Plan {
  readonly effect: Effect;
  readonly idempotencyKey: string;
}

export type Stage =
  | { readonly kind: "editing" | "trying" }
  | { readonly kind: "reviewing" | "sending"; readonly plan: Plan }
  | { readonly kind: "done"; readonly receipt: Receipt }
  | { readonly kind: "unknown"; readonly plan: Plan; readonly failure: Failure }
  | { readonly kind: "refused"; readonly dryRun: boolean; readonly failure: Failure };

export interface ChangeFlow {
  readonly stage: Stage;
  /** Absent until the form has been filled in. */
  readonly values: Values | undefined;
  edit(): void;
  preview(values: Values): void;
  confirm(plan: Plan): void;
}

export function useChange(change: Change): ChangeFlow {
  const { membership } = useSession();
  const [stage, setStage] = useState<Stage>({ kind: change.fields.length > 0 ? "editing" : "trying" });
  const [values, setValues] = useState<Values>();

  async function preview(entered: Values): Promise<void> {
    setValues(entered);
    setStage({ kind: "trying" });
    try {
      const { effect } = await change.send(membership, entered, { dryRun: true });
      setStage({ kind: "reviewing", plan: { effect: effect as Effect, idempotencyKey: newKey() } });
    } catch (error) {
      setStage({ kind: "refused", dryRun: true, failure: describeFailure(error) });
    }
  }

  async function confirm(plan: Plan): Promise<void> {
    // After one unknown attempt, a refusal of a later one says nothing about the first.
    const wasInDoubt = stage.kind === "unknown";
    setStage({ kind: "sending", plan });
    try {
      const terms = { expectedVersion: plan.effect.rosterVersion, idempotencyKey: plan.idempotencyKey };
      const { receipt } = await change.send(membership, values ?? {}, terms);
      setStage({ kind: "done", receipt: receipt as Receipt });
    } catch (error) {
      const failure = describeFailure(error);
      setStage(
        failure.inDoubt || wasInDoubt
          ? { kind: "unknown", plan, failure }
          : { kind: "refused", dryRun: false, failure },
      );
    }
  }

  useEffect(() => {
    if (change.fields.length === 0) void preview({});
  }, []);

  return { stage, values, edit: () => setStage({ kind: "editing" }), preview, confirm };
}

/** Not `crypto.randomUUID`, which a page served over plain HTTP lacks. */
function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
