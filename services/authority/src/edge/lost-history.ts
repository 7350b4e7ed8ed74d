import type { Refusal } from "@quorate/api/v1/errors";
import { describeLoss, hasLost, type Lineage } from "@quorate/client/lineage";
import { refuse } from "@quorate/state";

/**
 * Refuses a caller that has seen history which this cluster lacks. The epochs and presences in its requests are those
 * of another cluster, and here the same numbers may be someone else's.
 */
export function checkHistory(served: Lineage, seen: Lineage): Refusal | undefined {
  return hasLost(served, seen) ? refuse("CLUSTER_LOST", describeLoss("this authority", served, seen)) : undefined;
}
