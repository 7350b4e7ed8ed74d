import { create } from "@bufbuild/protobuf";
import { RevocationSchema } from "@quorate/api/storage/v1/log";
import type { RevokeLeaseRequest } from "@quorate/api/v1/ownership";
import { refuse } from "@quorate/state";
import { type Decision, noChange, type Situation } from "./step.ts";

/** The entry names epochs, so a holder that comes after this review is left alone. */
export function reviewRevoke({ view }: Situation, { lease, epoch, now }: RevokeLeaseRequest): Decision {
  const quoted = JSON.stringify(lease);
  const [oldest] = view.holders;
  if (!oldest) return refuse("UNKNOWN_KEY", `nobody holds the lease ${quoted}`);
  const meant = view.holders.filter((holder) => epoch === 0n || holder.epoch === epoch);
  if (meant.length === 0) {
    const message = `the lease ${quoted} is not held at epoch ${epoch}: see \`quorate lease get\``;
    return { ...refuse("STALE_EPOCH", message), epoch: oldest.epoch };
  }
  const epochs = meant.filter(({ revoked }) => now || !revoked).map((holder) => holder.epoch);
  if (epochs.length === 0) return noChange;
  const which = epochs.length === 1 ? `epoch ${epochs[0]}` : `${epochs.length} permits`;
  return {
    revocation: create(RevocationSchema, { lease, epochs, now }),
    detail: `${which}, ${now ? "ended at once" : "left to run out"}`,
  };
}
