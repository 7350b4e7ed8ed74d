import type { Effect, GetStatusResponse, Receipt } from "@quorate/api/v1/membership";
import type { Session } from "../session.ts";
import type { Field, Values } from "../shared/form.tsx";

/** What makes a request a dry run, or the real thing. */
export interface Terms {
  readonly dryRun?: boolean;
  readonly expectedVersion?: bigint;
  readonly idempotencyKey?: string;
}

export interface Answer {
  readonly receipt?: Receipt | undefined;
  readonly effect?: Effect | undefined;
  /** A new token's secret. */
  readonly token?: string;
}

export type Comparison = readonly [what: string, before: string, after: string];

/** One thing that an operator can do. Every change goes through the same dialog. */
export interface Change {
  readonly verb: string;
  readonly title: string;
  readonly about: string;
  readonly fields: readonly Field[];
  /** It has no bearing on the voters, so its preview leaves them out. */
  readonly besideRoster?: boolean;
  /** `seen` is the status that its preview showed. */
  send(session: Session, values: Values, terms: Terms, seen?: GetStatusResponse): Promise<Answer>;
  /** What the preview shows besides the dry run's effect. */
  compare?(values: Values, status: GetStatusResponse): Comparison[];
  /** The learner that must catch up first. */
  awaits?(values: Values): string | undefined;
}
