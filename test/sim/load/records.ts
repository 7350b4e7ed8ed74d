import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { ConditionSchema } from "@quorate/api/v1/records";
import { bytesOf } from "../model/describe.ts";
import { createBatcher, type Kind, write } from "./calls.ts";
import { chooseKeyChange } from "./keys.ts";
import type { Load } from "./load.ts";
import { groupName, keyNames, leaseNames, recordNames, semaphoreName } from "./names.ts";
import { listRecords, read } from "./reads.ts";

/** Writes records and sends transactions, under conditions that other callers keep making false. */
export function addRecordClient(load: Load, actor: string, pauseMs: number): void {
  const { random } = load.world;
  const choose = () => (random.chance(0.5) ? chooseRecordChange(load) : chooseTransaction(load, actor));
  const single = () => write(load, actor, choose());
  const batch = createBatcher(load, actor, choose);
  const actions = [single, single, batch, batch, () => random.pick([read, listRecords])(load, actor)];
  load.repeat(pauseMs, () => random.pick(actions)());
}

function chooseRecordChange(load: Load, name = load.world.random.pick(recordNames)): Kind {
  const { random } = load.world;
  const expectedVersion = random.chance(0.4)
    ? nearly(load, load.referee.ledger.model.records.all.get(name)?.version)
    : undefined;
  const common = { name, expectedVersion, conditions: chooseConditions(load) };
  if (random.chance(0.2)) return { case: "deleteRecord", value: common };
  return { case: "putRecord", value: { ...common, value: bytesOf(random.id().slice(0, 4)) } };
}

function chooseTransaction(load: Load, actor: string): Kind {
  const { random } = load.world;
  const kinds = [
    chooseRecordChange(load, recordNames[0]),
    ...random.some(recordNames.slice(1), 0.2).map((name) => chooseRecordChange(load, name)),
    ...random.some(keyNames, 0.15).map((key) => chooseKeyChange(load, key)),
    ...random.some([...leaseNames, semaphoreName], 0.2).map((name) => chooseLeaseChange(load, actor, name)),
  ];
  kinds.push(...kinds.splice(0, random.integer(0, kinds.length)));
  const operations = kinds.map((kind) => ({ kind }));
  return { case: "transact", value: { conditions: chooseConditions(load), operations } } as Kind;
}

/** It releases only its own, since nothing is promised to a holder whose lease another has released. */
function chooseLeaseChange({ world: { random }, referee }: Load, actor: string, name: string): Kind {
  const lease = random.pick(referee.ledger.model.leases.holders(name));
  const value = bytesOf(random.id().slice(0, 4));
  if (!lease || random.chance(0.3)) {
    const limit = name === semaphoreName ? 2 : 0;
    return { case: "acquire", value: { name, holder: actor, ttl: durationFromMs(1000), value, limit } };
  }
  const kind = lease.actor === actor ? random.pick(["renew", "release"] as const) : "setLeaseValue";
  return { case: kind, value: { name, epoch: lease.epoch, value } };
}

function chooseConditions(load: Load): MessageInitShape<typeof ConditionSchema>[] {
  const { random } = load.world;
  const { keys, leases, records, groups } = load.referee.ledger.model;
  const [key, record, partition] = [random.pick(keyNames), random.pick(recordNames), random.integer(0, 2)];
  const lease = random.pick([...leaseNames, semaphoreName]);
  const subjects = [
    ["key", key, keys.all.get(key)?.epoch],
    ["lease", lease, random.pick(leases.holders(lease))?.epoch],
    ["record", record, records.all.get(record)?.version],
    ["group", groupName, groups.all.get(groupName)?.parts[partition]?.tenure?.epoch],
  ] as const;
  return random.some(subjects, 0.2).map(([kind, value, epoch]) => ({
    subject: { case: kind, value },
    epoch: nearly(load, epoch),
    partition: kind === "group" ? partition : 0,
  }));
}

/** Mostly the epoch that is current, and otherwise none, or a recent one of anything. */
function nearly({ world: { random }, referee }: Load, current = 0n): bigint {
  return random.chance(0.85) ? current : random.pick([0n, referee.ledger.model.epoch]);
}
