import { EventKind } from "@quorate/api/v1/ownership";
import type { DataRecord } from "@quorate/api/v1/records";
import { emit } from "./events.ts";
import { recordBytes } from "./footprint.ts";
import type { State } from "./state.ts";
import { ownBytes, withoutValue } from "./values.ts";

/** Adds the record, or replaces the one of its name. */
export function storeRecord(state: State, { name, value, version }: Omit<DataRecord, "$typeName">): DataRecord {
  const record: DataRecord = { $typeName: "quorate.v1.DataRecord", name, value: ownBytes(value), version };
  state.bytes.records += recordBytes(record) - recordBytes(state.dataRecords.get(name));
  state.dataRecords.set(name, record);
  return record;
}

export function writeRecord(state: State, name: string, value: Uint8Array): DataRecord {
  const record = storeRecord(state, { name, value, version: ++state.epoch });
  emit(state, EventKind.RECORD_PUT, undefined, undefined, record);
  return record;
}

export function dropRecord(state: State, record: DataRecord): void {
  state.dataRecords.delete(record.name);
  state.bytes.records -= recordBytes(record);
  emit(state, EventKind.RECORD_DELETED, undefined, undefined, withoutValue(record));
}
