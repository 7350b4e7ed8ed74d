import { fromBinary } from "@bufbuild/protobuf";
import { type Batch, BatchSchema } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Command, Result } from "@quorate/api/v1/ownership";
import type { ApplyContext } from "./context.ts";
import { findUnknown, withoutUnknown } from "./known-fields.ts";
import { withdraw } from "./leases.ts";
import { limits } from "./limits.ts";
import { commandOperations, unknownCommand } from "./operations/index.ts";
import { vacate } from "./presences.ts";
import { refuse } from "./refusal.ts";
import { refusedResult, weightOf } from "./results.ts";
import { once } from "./retries.ts";
import { checkVersion, clusterVersionOf } from "./versions.ts";

const undecodable = refuse("INVALID_REQUEST", "the batch cannot be decoded");
const tooHeavy = refuse("OVERLOADED", "the batch's answer is full of news: put fewer renewals in one batch");

/** What a leader may append for a batch: only fields that every member knows, so that none stops on it. */
export function admitBatch(encoded: Uint8Array, clusterVersion: number): Uint8Array | Refusal {
  try {
    const unknown = findUnknown(BatchSchema, encoded, clusterVersion);
    if (!unknown) return encoded;
    if (unknown.version) return checkVersion(unknown.what, unknown.version, clusterVersion) as Refusal;
    const known = withoutUnknown(BatchSchema, encoded, clusterVersion);
    return findUnknown(BatchSchema, known, clusterVersion) ? undecodable : known;
  } catch {
    return undecodable;
  }
}

export function applyBatch(context: ApplyContext, encoded: Uint8Array): Result[] | Refusal {
  const { state } = context;
  let batch: Batch;
  try {
    const known = clusterVersionOf(state.roster) === 1 ? withoutUnknown(BatchSchema, encoded, 1) : encoded;
    batch = fromBinary(BatchSchema, known);
  } catch {
    return undecodable;
  }
  if (batch.withdraw) withdraw(context, batch.withdraw);
  if (batch.vacate) vacate(context, batch.vacate);
  return once(state, batch, () => runAll(context, batch));
}

function runAll(context: ApplyContext, batch: Batch): Result[] {
  let newsWeight = 0;
  return batch.commands.map((command) => {
    if (newsWeight >= limits.newsWeight) return refusedResult(tooHeavy);
    const result = run(context, command, batch);
    if (result.news) newsWeight += weightOf([result]) - 1;
    return result;
  });
}

function run(context: ApplyContext, { kind }: Command, batch: Batch): Result {
  if (!kind.case) return refusedResult(unknownCommand);
  const operation = commandOperations[kind.case];
  const refusal = operation.check(kind.value);
  return refusal ? refusedResult(refusal) : operation.apply(context, kind.value, batch);
}
