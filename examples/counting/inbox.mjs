// Writes the items, and keeps its own account of them to hold the workers to.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

export class Inbox {
  #partitions;

  constructor(path, partitions) {
    mkdirSync(path);
    this.path = path;
    this.#partitions = Array.from({ length: partitions }, () => ({ count: 0, sum: 0, countedBy: [] }));
    this.append();
  }

  /** How many items each partition has. */
  get counts() {
    return this.#partitions.map(({ count }) => count);
  }

  /** Adds a few items to every partition. */
  append() {
    for (const [number, partition] of this.#partitions.entries()) {
      const items = Array.from({ length: randomInt(1, 8) }, () => randomInt(1, 1_000_000));
      appendFileSync(join(this.path, String(number)), `${items.join("\n")}\n`);
      partition.count += items.length;
      for (const item of items) partition.sum += item;
    }
  }

  /**
   * Notes a checkpoint that the cluster accepted. Totals alone would hide a late write by a past owner, or a new owner
   * that starts from an old checkpoint, because counting the same items again arrives at the same totals.
   */
  accepted(worker, { partition, from, to }) {
    const { countedBy } = this.#partitions[partition];
    for (let item = from; item < to; item++) {
      const first = countedBy[item];
      assert(!first, `item ${item} of partition ${partition} was counted twice: by ${first}, then by ${worker}`);
      countedBy[item] = worker;
    }
  }

  /** A worker can die between saving and saying so. So it is the checkpoints that show that no item was missed. */
  verify(tallies) {
    for (const [number, { count, sum }] of this.#partitions.entries()) {
      assert.deepEqual(tallies[number], { count, sum }, `the checkpoint of partition ${number} has the wrong totals`);
    }
  }
}
