import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { RecordSchema } from "@quorate/api/v1/audit";
import { hashRecord } from "@quorate/state";

export { extendChain } from "../chain.ts";
export { sealOf, toRecord } from "../row.ts";
export { listRecords } from "../search.ts";
export { Store } from "../store.ts";
export { verifyChain } from "../verify.ts";

export const epoch = Date.UTC(2026, 0, 1);

/** `chain` with `count` more records, a second apart. `fields` may depend on the sequence number. */
export function grow(chain, count, fields = {}) {
  const records = [...chain];
  for (let left = count; left > 0; left--) {
    const head = records.at(-1);
    const sequence = (head?.sequence ?? 0n) + 1n;
    const record = create(RecordSchema, {
      sequence,
      generation: head?.generation ?? 1n,
      time: timestampFromMs(epoch + Number(sequence) * 1000),
      actor: "admin",
      command: "add",
      target: `n${sequence}`,
      result: "committed",
      term: 1n,
      index: sequence * 2n,
      oldVoters: ["a"],
      newVoters: ["a"],
      traceId: sequence.toString(16).padStart(32, "0"),
      spanId: sequence.toString(16).padStart(16, "0"),
      previousHash: head?.hash ?? "",
      ...(typeof fields === "function" ? fields(Number(sequence)) : fields),
    });
    record.hash = hashRecord(record);
    records.push(record);
  }
  return records;
}

/** The chain of a cluster that is recovered from the first `length` records of `chain`. */
export function recover(chain, length, generation) {
  const time = timestampFromMs(epoch + Number(generation) * 1_000_000);
  return grow(chain.slice(0, length), 1, { generation, time, command: "recover", actor: "system:recovery" });
}
