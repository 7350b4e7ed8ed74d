import { create } from "@bufbuild/protobuf";
import { GetGroupRequestSchema } from "@quorate/api/v1/groups";
import { QuerySchema } from "@quorate/api/v1/ownership";
import { OwnershipServiceListRecordsRequestSchema } from "@quorate/api/v1/records";
import type { Authority, Caller, Refusable } from "@quorate/authority/logic";
import { must, show } from "../checks/violation.ts";
import { describeFound, describeGroup, describePartition, describeRecord, describeResult } from "../model/describe.ts";
import type { Load } from "./load.ts";
import { groupName, keyNames, leaseNames, recordNames, semaphoreName } from "./names.ts";

type Seen = readonly [subject: string, value: string];

/** All that one answer shows must have been so at one moment after the call began. */
async function readAtOnce<Value>(
  load: Load,
  actor: string,
  send: (authority: Authority, caller: Caller) => Promise<Refusable<Value>>,
  describe: (value: Value) => Seen[],
): Promise<void> {
  const { model, index } = load.referee.ledger;
  const { value, checkable } = await load.call(actor, send);
  if (!checkable || !value) return;
  const seen = describe(value);
  must(model.hadAtOnce(seen, index), "reads are linearizable", () => `${show(seen)} after index ${index}`);
}

export function read(load: Load, actor: string): Promise<void> {
  const upgraded = load.referee.ledger.model.version > 1;
  const named = (kind: "key" | "lease" | "record", names: string[], detailed = false) =>
    names.map((value) => create(QuerySchema, { kind: { case: kind, value }, detailed }));
  const queries = [...named("key", keyNames), ...named("lease", leaseNames)];
  if (upgraded) queries.push(...named("record", recordNames), ...named("lease", [semaphoreName], true));
  return readAtOnce(
    load,
    actor,
    (authority, caller) => authority.read(queries, false, caller),
    (results) =>
      queries.map(({ kind, detailed }, at) => {
        if (!detailed) return [`${kind.case} ${kind.value}`, describeFound(results[at])];
        const permits = results[at].detailed?.permits.map((lease) => describeResult({ lease }));
        return [`permits ${kind.value}`, permits?.join() || "none"];
      }),
  );
}

export function listRecords(load: Load, actor: string): Promise<void> {
  return readAtOnce(
    load,
    actor,
    (authority, caller) => authority.listRecords(create(OwnershipServiceListRecordsRequestSchema), caller),
    ({ records }) =>
      recordNames.map((name) => {
        const record = records.find((each) => each.name === name);
        return [`record ${name}`, record ? describeRecord(record) : "none"];
      }),
  );
}

export function readGroup(load: Load, actor: string): Promise<void> {
  return readAtOnce(
    load,
    actor,
    (authority, caller) => authority.getGroup(create(GetGroupRequestSchema, { group: groupName }), caller),
    ({ group, partitions }) => [
      [`group ${groupName}`, group ? describeGroup(group) : "none"],
      ...partitions.map((each): Seen => [`partition ${groupName}/${each.number}`, describePartition(each)]),
    ],
  );
}
