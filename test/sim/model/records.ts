import type { DeleteRecordRequest, PutRecordRequest } from "@quorate/api/v1/records";
import { textOf } from "./describe.ts";
import type { Plan, Sequence } from "./sequence.ts";

export class RecordModel {
  readonly all = new Map<string, { readonly value: string; readonly version: bigint }>();
  /** The highest version that each record has had, deleted or not. */
  readonly highest = new Map<string, bigint>();
  readonly #sequence: Sequence;

  constructor(sequence: Sequence) {
    this.#sequence = sequence;
  }

  put({ name, value, expectedVersion }: PutRecordRequest): Plan {
    const version = this.all.get(name)?.version ?? 0n;
    return (expectedVersion ?? version) === version ? () => this.#set(name, textOf(value)) : "CONDITION_FAILED";
  }

  delete({ name, expectedVersion }: DeleteRecordRequest): Plan {
    const version = this.all.get(name)?.version ?? 0n;
    if ((expectedVersion ?? version) !== version) return "CONDITION_FAILED";
    if (!version) return "UNKNOWN_KEY";
    return () => {
      this.all.delete(name);
      this.#sequence.note(`record ${name}`, "none");
      this.#sequence.events.push(`RECORD_DELETED ${name} v${version}=`);
      return `v${version}`;
    };
  }

  renewAll(): void {
    for (const [name, { value }] of [...this.all].sort(([a], [b]) => (a < b ? -1 : 1))) this.#set(name, value);
  }

  #set(name: string, value: string): string {
    const version = this.#sequence.nextEpoch();
    this.all.set(name, { value, version });
    this.highest.set(name, version);
    this.#sequence.note(`record ${name}`, `v${version}=${value}`);
    this.#sequence.events.push(`RECORD_PUT ${name} v${version}=${value}`);
    return `v${version}`;
  }
}
