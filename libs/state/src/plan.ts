import type { Refusal } from "@quorate/api/v1/errors";
import type { Result } from "@quorate/api/v1/ownership";
import { isRefusal } from "./refusal.ts";
import { refusedResult } from "./results.ts";
import type { State } from "./state.ts";
import { checkRoom } from "./validation.ts";

/** A write that has passed its checks and changed nothing yet, so a transaction can still drop it. */
export interface Plan {
  /** What it adds toward `max_keys` and `max_bytes`. */
  readonly names: number;
  readonly bytes: number;
  run(): Result;
}

export function growing(state: State, names: number, bytes: number, run: () => Result): Plan | Refusal {
  return checkRoom(state, names, bytes) ?? { names, bytes, run };
}

export function inPlace(run: () => Result): Plan {
  return { names: 0, bytes: 0, run };
}

export function carryOut(plan: Plan | Refusal): Result {
  return isRefusal(plan) ? refusedResult(plan) : plan.run();
}
