import { type Durable, type Environment, type MemberId, Raft, type Write } from "../index.ts";

export const blankDisk: Durable = {
  hardState: { term: 0, vote: "", commit: 0 },
  snapshot: { index: 0, term: 0, configuration: undefined },
  entries: [],
};

/** One Raft core and its disk. */
export class Machine {
  readonly raft: Raft;
  durable: Durable;
  /** The write that the disk has been given and has not finished. */
  writing: Write | undefined;
  stalled = false;

  constructor(self: MemberId, durable: Durable, environment: Environment) {
    this.raft = new Raft(self, durable, environment);
    this.durable = durable;
  }

  finishWrite(): void {
    if (!this.writing) throw new Error(`${this.raft.state.self.name} is not writing`);
    const { hardState, restore, entries } = this.writing;
    const from = entries[0]?.index ?? Number.POSITIVE_INFINITY;
    const kept = restore ? [] : this.durable.entries.filter((entry) => entry.index < from);
    this.durable = { hardState, snapshot: restore ?? this.durable.snapshot, entries: [...kept, ...entries] };
    this.writing = undefined;
    this.raft.written();
  }

  snapshot(index: number, compactThrough: number): void {
    const snapshot = this.raft.state.log.baseAt(index);
    this.durable = { ...this.durable, snapshot, entries: this.durable.entries.filter((entry) => entry.index > index) };
    this.raft.compact(snapshot, compactThrough);
  }
}
