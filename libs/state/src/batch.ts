import { fromBinary } from "@bufbuild/protobuf";
import { type Batch, BatchSchema } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Command, Result } from "@quorate/api/v1/ownership";
import { advance, assign, forget, transfer } from "./keys.ts";
import { type ApplyContext, acquire, release, renew, withdraw } from "./leases.ts";
import { refuse } from "./refusal.ts";
import { refusedResult } from "./results.ts";
import { once } from "./retries.ts";
import { checkCommand } from "./validation.ts";

export function applyBatch(context: ApplyContext, encoded: Uint8Array): Result[] | Refusal {
  let batch: Batch;
  try {
    batch = fromBinary(BatchSchema, encoded);
  } catch {
    // The leader passes a batch along unread, and a committed entry must never stop a node.
    return refuse("INVALID_REQUEST", "the batch cannot be decoded");
  }
  if (batch.withdraw) withdraw(context, batch.withdraw);
  return once(context.state, batch, () => batch.commands.map((command) => run(context, command, batch.waitMs)));
}

function run(context: ApplyContext, command: Command, waitMs: bigint): Result {
  const refusal = checkCommand(command);
  const { kind } = command;
  if (refusal || !kind.case) return refusedResult(refusal as Refusal);
  switch (kind.case) {
    case "assign":
      return assign(context.state, kind.value);
    case "transfer":
      return transfer(context.state, kind.value);
    case "advance":
      return advance(context.state, kind.value);
    case "forget":
      return forget(context.state, kind.value);
    case "acquire":
      return acquire(context, kind.value, waitMs);
    case "renew":
      return renew(context, kind.value);
    case "release":
      return release(context, kind.value);
  }
}
