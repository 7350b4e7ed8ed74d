import type { Notice } from "@quorate/api/internal/v1/control";
import { formatBytes } from "@quorate/state";
import type { NodePorts } from "./logic/ports.ts";

const mebibyte = 2 ** 20;
/** For what `max_bytes` leaves out: events, retry results, audit records, the log and the node's own work. */
const otherBytes = 384 * mebibyte;

/** A node holds two states while it fetches a snapshot, or stores one of keys that have since been replaced. */
function heapNeededFor(maxBytes: bigint): number {
  return 2 * Number(maxBytes) + otherBytes;
}

/** A listener that warns, once for each value of `max_bytes`, if a full cluster might not fit this heap. */
export function warnOfSmallHeap(log: NodePorts["log"], heapBytes: number): (notice: Notice) => void {
  let judged: bigint | undefined;
  return ({ roster }) => {
    const maxBytes = roster?.policy?.maxBytes;
    if (maxBytes === undefined || maxBytes === judged) return;
    judged = maxBytes;
    const needed = heapNeededFor(maxBytes);
    if (heapBytes >= needed) return;
    const cause = `a heap of ${formatBytes(heapBytes)} is too small for the policy's max_bytes of ${formatBytes(maxBytes)}`;
    const flag = `NODE_OPTIONS=--max-old-space-size=${Math.ceil(needed / mebibyte)}`;
    log.warn({ heapBytes, maxBytes: Number(maxBytes) }, `${cause}: restart this node with ${flag}, or lower max_bytes`);
  };
}
