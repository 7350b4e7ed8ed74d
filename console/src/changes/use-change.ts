import type { Effect, GetStatusResponse } from "@quorate/api/v1/membership";
import { useEffect, useRef, useState } from "preact/hooks";
import { useSession } from "../session.ts";
import { describeFailure, type Failure } from "../shared/failure.tsx";
import type { Values } from "../shared/form.tsx";
import { type Live, refreshAll } from "../shared/live.tsx";
import { hexOf } from "../shared/value.tsx";
import type { Answer, Change } from "./change.ts";
import { newsBetween } from "./news.ts";

/** One reviewed change. Every attempt at it has the same key, and expects the cluster that was shown. */
export interface Plan {
  readonly effect: Effect;
  readonly status: GetStatusResponse | undefined;
  readonly idempotencyKey: string;
}

export type Stage =
  | { readonly kind: "editing" | "trying" }
  /** Until it is `armed`, a click can only be one that was meant for something else. */
  | { readonly kind: "reviewing"; readonly plan: Plan; readonly armed: boolean }
  | { readonly kind: "sending"; readonly plan: Plan }
  | { readonly kind: "done"; readonly answer: Answer }
  | { readonly kind: "unknown"; readonly plan: Plan; readonly failure: Failure }
  | { readonly kind: "refused"; readonly dryRun: boolean; readonly failure: Failure };

export interface ChangeFlow {
  readonly stage: Stage;
  /** Absent until the form has been filled in. */
  readonly values: Values | undefined;
  /** What has happened in the cluster since the dialog opened. */
  readonly news: string[];
  edit(): void;
  /** Takes the one step forward that the stage has. */
  advance(entered: Values): void;
}

const armingMs = 600;
const previewMs = 10_000;
const previewTries = 3;
/** The authority answers within 30 s. */
const sendingMs = 35_000;

const unsettled: Failure = {
  message: "The roster changed during each dry run.",
  reason: "",
  traceId: "",
  denied: false,
  inDoubt: false,
  passing: true,
};

/** The one state machine of every change. `live` is the newest status that the page has. */
export function useChange(change: Change, live: Live<GetStatusResponse | undefined>): ChangeFlow {
  const { value: polled, failure: outage } = live;
  const session = useSession();
  const [stage, setStage] = useState<Stage>({ kind: change.fields.length > 0 ? "editing" : "trying" });
  const [values, setValues] = useState<Values>();
  const [opened] = useState(polled);
  const step = useRef(0);

  /** Shows a stage while `work` finds the next, unless another step has been taken by then. */
  async function pass(
    meanwhile: Stage,
    ms: number,
    work: () => Promise<Stage>,
    failed: (failure: Failure) => Stage,
  ): Promise<void> {
    const own = ++step.current;
    setStage(meanwhile);
    const late = new Promise<never>((_, reject) => setTimeout(reject, ms, new Error("timed out")));
    const next = await Promise.race([work(), late]).catch((error: unknown) => failed(describeFailure(error)));
    if (own === step.current) setStage(next);
  }

  function preview(entered: Values): void {
    setValues(entered);
    async function dryRun(): Promise<Stage> {
      for (let tries = 0; tries < previewTries; tries++) {
        const status = session.may("administration:read") ? await session.membership.getStatus({}) : undefined;
        const effect = (await change.send(session, entered, { dryRun: true })).effect as Effect;
        if (status && !status.stale && status.rosterVersion !== effect.rosterVersion) continue;
        // Not `crypto.randomUUID`, which a page served over plain HTTP lacks.
        const idempotencyKey = hexOf(crypto.getRandomValues(new Uint8Array(16)));
        return { kind: "reviewing", plan: { effect, status, idempotencyKey }, armed: false };
      }
      return { kind: "refused", dryRun: true, failure: unsettled };
    }
    void pass({ kind: "trying" }, previewMs, dryRun, (failure) => ({ kind: "refused", dryRun: true, failure }));
  }

  function confirm(plan: Plan, inDoubt: boolean): void {
    const terms = { expectedVersion: plan.effect.rosterVersion, idempotencyKey: plan.idempotencyKey };
    const send = async (): Promise<Stage> => ({
      kind: "done",
      answer: await change.send(session, values ?? {}, terms, plan.status),
    });
    // Had an earlier attempt committed, its key would have brought the receipt. So a verdict ends the doubt.
    const failed = (failure: Failure): Stage =>
      failure.inDoubt || (inDoubt && failure.passing)
        ? { kind: "unknown", plan, failure }
        : { kind: "refused", dryRun: false, failure };
    void pass({ kind: "sending", plan }, sendingMs, send, failed).then(refreshAll);
  }

  useEffect(() => {
    if (change.fields.length === 0) preview({});
  }, []);

  useEffect(() => {
    if (stage.kind !== "reviewing" || stage.armed) return;
    const timer = setTimeout(() => setStage((now) => (now === stage ? { ...stage, armed: true } : now)), armingMs);
    return () => clearTimeout(timer);
  }, [stage]);

  useEffect(() => {
    if (stage.kind === "reviewing" && newsBetween(stage.plan.status, polled).length > 0) preview(values ?? {});
  }, [polled]);

  // A preview stands only while the page would hear of a failure.
  useEffect(() => {
    if (stage.kind === "reviewing" && outage) setStage({ kind: "refused", dryRun: true, failure: outage });
  }, [outage]);

  // Only this page has the idempotency key, and with it the way to the outcome.
  const undecided = stage.kind === "sending" || stage.kind === "unknown";
  useEffect(() => {
    if (!undecided) return;
    const askFirst = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", askFirst);
    return () => removeEventListener("beforeunload", askFirst);
  }, [undecided]);

  return {
    stage,
    values,
    news: newsBetween(opened, stage.kind === "reviewing" ? stage.plan.status : polled),
    edit: () => setStage({ kind: "editing" }),
    advance(entered) {
      if (stage.kind === "editing") preview(entered);
      else if (stage.kind === "refused") preview(values ?? {});
      else if (stage.kind === "unknown") confirm(stage.plan, true);
      else if (stage.kind === "reviewing" && stage.armed) confirm(stage.plan, false);
    },
  };
}
