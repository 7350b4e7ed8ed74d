import type { SaveCheckpointRequest, SaveCheckpointResponse } from "@quorate/api/v1/groups";
import type { OwnershipCalls } from "@quorate/client";

/** Several processes save under one epoch. The machine's monotonic clock is the one counter that they all share. */
export function saveCheckpoint(
  ownership: OwnershipCalls,
  request: Pick<SaveCheckpointRequest, "group" | "partition" | "epoch" | "checkpoint">,
  timeoutMs: number | undefined,
): Promise<SaveCheckpointResponse> {
  return ownership.saveCheckpoint({ ...request, sequence: process.hrtime.bigint() }, { timeoutMs });
}
