import type { Refusal } from "@quorate/api/v1/errors";
import { OwnershipService } from "@quorate/api/v1/ownership";
import type { DeleteRecordRequest, PutRecordRequest } from "@quorate/api/v1/records";
import { checkConditions, namesInConditions, testCondition, testConditions } from "../conditions.ts";
import { dropRecord, writeRecord } from "../data-records.ts";
import { recordBytes } from "../footprint.ts";
import { limits } from "../limits.ts";
import { growing, inPlace } from "../plan.ts";
import { refuse } from "../refusal.ts";
import { recordResult } from "../results.ts";
import type { State } from "../state.ts";
import { checkName } from "../validation.ts";
import { checkValue } from "../values.ts";
import { definePlanned, defineQuery } from "./operation.ts";

const { method } = OwnershipService;

type Write = PutRecordRequest | DeleteRecordRequest;

const write = {
  scope: "ownership:write",
  version: 2,
  names: ({ name, conditions }: Write): string[] => [name, ...namesInConditions(conditions)],
  weigh: ({ conditions }: Write): number => 1 + conditions.length,
} as const;

function checkWrite({ name, conditions }: Write): Refusal | undefined {
  return checkName("record name", name) ?? checkConditions(conditions);
}

function testWrite(state: State, { name, conditions, expectedVersion: epoch }: Write): Refusal | undefined {
  const failed = testConditions(state, conditions);
  if (failed || epoch === undefined) return failed;
  return testCondition(state, { subject: { case: "record", value: name }, epoch, partition: 0 });
}

function unknownRecord(name: string): Refusal {
  return refuse("UNKNOWN_KEY", `there is no record ${JSON.stringify(name)}`);
}

export const putRecord = definePlanned({
  ...write,
  method: method.putRecord,
  command: "putRecord",
  fields: { name: 2, value: 2, expectedVersion: 2, conditions: 2, idempotencyKey: 2 },
  check: (request) => checkWrite(request) ?? checkValue("record's value", request.value, limits.recordValueBytes),
  plan({ state }, request) {
    const { name, value } = request;
    const old = state.dataRecords.get(name);
    const more = recordBytes(request) - recordBytes(old);
    return (
      testWrite(state, request) ??
      growing(state, old ? 0 : 1, more, () => recordResult(writeRecord(state, name, value)))
    );
  },
  respond: ({ record }, { value }) => ({ record: record && { ...record, value } }),
});

export const deleteRecord = definePlanned({
  ...write,
  method: method.deleteRecord,
  command: "deleteRecord",
  deletes: true,
  fields: { name: 2, expectedVersion: 2, conditions: 2, idempotencyKey: 2 },
  check: checkWrite,
  plan({ state }, request) {
    const failed = testWrite(state, request);
    const record = state.dataRecords.get(request.name);
    if (failed || !record) return failed ?? unknownRecord(request.name);
    return inPlace(() => {
      dropRecord(state, record);
      return recordResult(record);
    });
  },
  respond: ({ record }) => ({ record }),
});

export const getRecord = defineQuery({
  method: method.getRecord,
  scope: "ownership:read",
  version: 2,
  fields: { name: 2, stale: 2 },
  names: ({ name }) => [name],
  check: ({ name }) => checkName("record name", name),
  needsOwnCall: ({ stale }) => stale,
  query: ({ name }) => ({ kind: { case: "record", value: name } }),
  respond: ({ record }, { name }) => (record ? { record } : unknownRecord(name)),
});
