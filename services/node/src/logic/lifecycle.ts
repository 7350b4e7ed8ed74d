import type { Identity, Recovery } from "@quorate/api/storage/v1/identity";

/** What a node is, at any moment. Only one that is `serving` takes part in Raft. */
export type Lifecycle =
  /** It has yet to found a cluster, or to be called by the leader of one. */
  | { readonly kind: "blank" }
  | { readonly kind: "serving" }
  /** Rebuilt from a peers file, and not yet part of the new generation. */
  | { readonly kind: "recovering"; readonly recovery: Recovery }
  /** Its state differed from the majority's at this index, and waits to be replaced. */
  | { readonly kind: "diverged"; readonly index: bigint }
  /** The cluster was recovered without it. */
  | { readonly kind: "superseded"; readonly generation: bigint }
  /** Its disk was removed from the roster. */
  | { readonly kind: "retired" }
  /** A new identity is being written, and the node acts as neither the old nor the new. */
  | { readonly kind: "switching" }
  | { readonly kind: "stopped" };

/** What a stored identity makes of a node. */
export function lifecycleOf({ clusterId, recovery, supersededBy, retired, divergedAt }: Identity): Lifecycle {
  if (recovery) return { kind: "recovering", recovery };
  if (supersededBy > 0n) return { kind: "superseded", generation: supersededBy };
  if (retired) return { kind: "retired" };
  if (divergedAt > 0n) return { kind: "diverged", index: divergedAt };
  return { kind: clusterId === "" ? "blank" : "serving" };
}
