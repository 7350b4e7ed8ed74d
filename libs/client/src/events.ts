import type { QuorateError } from "./errors.ts";

/** What `onEvent` is told. More kinds may be added. */
export type ClientEvent =
  | {
      /** An attempt at a call, a batch or a watch failed, and another follows if there is time. */
      readonly kind: "retry";
      readonly url: string;
      readonly error: QuorateError;
      /** How many attempts have failed in a row. */
      readonly failures: number;
    }
  | {
      /** The client moved to another authority. */
      readonly kind: "failover";
      readonly from: string;
      readonly to: string;
      readonly error: QuorateError | undefined;
    };
