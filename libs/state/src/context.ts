import type { State } from "./state.ts";

/** The entry being applied. */
export interface ApplyContext {
  readonly state: State;
  readonly index: bigint;
  /** Collects the leases whose time starts or ends here, for the leader to time. */
  readonly touched: string[];
}
