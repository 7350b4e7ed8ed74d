import { fromBinary } from "@bufbuild/protobuf";
import { type Batch, BatchSchema } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Command, Result } from "@quorate/api/v1/ownership";
import { advance, assign, forget, transfer } from "./keys.ts";
import { acquire, release, renew, type Step, withdraw } from "./leases.ts";
import { refuse } from "./refusal.ts";
import { refusedResult } from "./results.ts";
import { once } from "./retries.ts";
import { checkCommand } from "./validation.ts";

export function applyBatch(step: Step, encoded: Uint8Array): Result[] | Refusal {
  let batch: Batch;
  try {
    batch = fromBinary(BatchSchema, encoded);
  } catch {
    // The leader passes a batch along unread, and a committed entry must never stop a node.
    return refuse("INVALID_REQUEST", "the batch cannot be decoded");
  }
  if (batch.withdraw) withdraw(step, batch.withdraw);
  return once(step.state, batch, () => batch.commands.map((command) => run(step, command, batch.waitMs)));
}

function run(step: Step, command: Command, waitMs: bigint): Result {
  const refusal = checkCommand(command);
  const { kind } = command;
  if (refusal || !kind.case) return refusedResult(refusal as Refusal);
  switch (kind.case) {
    case "assign":
      return assign(step.state, kind.value);
    case "transfer":
      return transfer(step.state, kind.value);
    case "advance":
      return advance(step.state, kind.value);
    case "forget":
      return forget(step.state, kind.value);
    case "acquire":
      return acquire(step, kind.value, waitMs);
    case "renew":
      return renew(step, kind.value);
    case "release":
      return release(step, kind.value);
  }
}
