import { create } from "@bufbuild/protobuf";
import { IdentitySchema } from "@quorate/api/storage/v1/identity";
import { SnapshotSchema } from "@quorate/api/storage/v1/snapshot";
import type { Entry } from "@quorate/raft";
import { beforeEach, describe, expect, it } from "vitest";
import type { Disk } from "../disk.ts";

export interface DiskUnderTest {
  readonly disk: Disk;
  /** Stops the disk and opens what it stored again. */
  restart(): Promise<Disk>;
}

export function entries(from: number, through: number, term = 1): Entry[] {
  return Array.from({ length: through - from + 1 }, (_, offset) => ({
    index: from + offset,
    term,
    data: Uint8Array.of(from + offset, term),
  }));
}

const snapshot = (id: string) => create(SnapshotSchema, { id, index: 7n, term: 2n, chunks: 1, checksum: `of ${id}` });
const chunk = (snapshotId: string, number = 0) => ({ snapshotId, number, data: Uint8Array.of(9, number) });

/** What every implementation of `Disk` must do. `open` gives a new, empty one. */
export function describeDisk(name: string, open: () => DiskUnderTest | Promise<DiskUnderTest>): void {
  describe(name, () => {
    let subject: DiskUnderTest;
    let disk: Disk;
    const log = async (after = 0) => (await disk.readEntries(after)).map(({ index, term }) => `${index}@${term}`);
    const snapshotIds = async () => (await disk.load()).snapshots.map(({ id }) => id);

    beforeEach(async () => {
      subject = await open();
      disk = subject.disk;
    });

    it("starts empty", async () => {
      expect(await disk.load()).toEqual({
        hardState: { term: 0, vote: "", commit: 0 },
        snapshots: [],
        lostData: false,
      });
      expect(await log()).toEqual([]);
      expect(await disk.readChunk("none", 0)).toBeUndefined();
    });

    it("keeps every part of a batch across a restart", async () => {
      const identity = create(IdentitySchema, { name: "a", disk: "d", generation: 2n ** 60n });
      const hardState = { term: 3, vote: "b", commit: 1 };
      const configuration = { seats: [{ name: "a", disk: "d", address: "h:1" }], voters: ["a"], outgoing: ["b"] };
      const written = [...entries(1, 1), { index: 2, term: 3, data: new Uint8Array(), configuration }];
      await disk.commit({ identity, hardState, chunk: chunk("s"), addSnapshot: snapshot("s"), entries: written });
      disk = await subject.restart();
      expect(await disk.load()).toEqual({ identity, hardState, snapshots: [snapshot("s")], lostData: false });
      expect(await disk.readEntries(0)).toMatchObject(written);
      expect(await disk.readChunk("s", 0)).toEqual(chunk("s").data);
    });

    it("leaves alone what a batch does not mention", async () => {
      await disk.commit({ hardState: { term: 3, vote: "b", commit: 1 }, entries: entries(1, 2) });
      await disk.commit({ entries: [] });
      expect((await disk.load()).hardState.vote).toBe("b");
      expect(await log()).toEqual(["1@1", "2@1"]);
    });

    it("replaces the log from the first new entry on", async () => {
      await disk.commit({ entries: entries(1, 5) });
      await disk.commit({ entries: entries(3, 3, 2) });
      expect(await log(1)).toEqual(["2@1", "3@2"]);
    });

    it("compacts before it appends", async () => {
      await disk.commit({ entries: entries(1, 4) });
      await disk.commit({ compactThrough: 2 });
      expect(await log()).toEqual(["3@1", "4@1"]);
      await disk.commit({ compactThrough: Number.POSITIVE_INFINITY, entries: entries(9, 9, 2) });
      expect(await log()).toEqual(["9@2"]);
    });

    it("lists the snapshot added last first", async () => {
      for (const id of ["m", "z", "a"]) await disk.commit({ addSnapshot: snapshot(id) });
      await disk.commit({ dropSnapshots: ["a"], addSnapshot: snapshot("b") });
      expect(await snapshotIds()).toEqual(["b", "z", "m"]);
    });

    it("drops the chunks of a snapshot, whether or not it was added", async () => {
      await disk.commit({ chunk: chunk("added"), addSnapshot: snapshot("added") });
      await disk.commit({ chunk: chunk("unfinished") });
      await disk.commit({ chunk: chunk("kept", 1) });
      await disk.commit({ dropSnapshots: ["added", "unfinished", "unknown"] });
      expect(await disk.readChunk("added", 0)).toBeUndefined();
      expect(await disk.readChunk("unfinished", 0)).toBeUndefined();
      expect(await disk.readChunk("kept", 1)).toEqual(chunk("kept", 1).data);
    });

    it("discards an unfinished snapshot by the first commit after a restart", async () => {
      await disk.commit({ chunk: chunk("finished"), addSnapshot: snapshot("finished") });
      await disk.commit({ chunk: chunk("unfinished") });
      disk = await subject.restart();
      await disk.commit({});
      expect(await disk.readChunk("unfinished", 0)).toBeUndefined();
      expect(await disk.readChunk("finished", 0)).toBeDefined();
    });

    it("performs and settles calls in the order in which they were made", async () => {
      const settled: number[] = [];
      const calls = entries(1, 30).flatMap((entry): Promise<unknown>[] => {
        const written = disk.commit({ entries: [entry] });
        return entry.index % 10 === 0 ? [written, disk.readEntries(0)] : [written];
      });
      await Promise.all(calls.map((call, number) => call.then(() => settled.push(number))));
      expect(settled).toEqual(calls.map((_, number) => number));
      const reads = (await Promise.all(calls)).filter(Array.isArray);
      expect(reads.map((read) => read.length)).toEqual([10, 20, 30]);
    });

    it("stores only the bytes that a view covers", async () => {
      const data = Uint8Array.of(1, 2, 3, 4).subarray(1, 3);
      await disk.commit({ chunk: { snapshotId: "s", number: 0, data }, entries: [{ index: 1, term: 1, data }] });
      expect(await disk.readChunk("s", 0)).toEqual(Uint8Array.of(2, 3));
      expect((await disk.readEntries(0))[0]?.data).toEqual(Uint8Array.of(2, 3));
    });

    it("is unchanged by a copy", async () => {
      await disk.commit({ entries: entries(1, 2) });
      expect(await disk.copyAside()).not.toBe("");
      expect(await log()).toEqual(["1@1", "2@1"]);
    });
  });
}
