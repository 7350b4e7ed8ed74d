import { fromBinary } from "@bufbuild/protobuf";
import { EntrySchema } from "@quorate/api/storage/v1/log";
import type { Disk } from "../disk.ts";
import { decodeStored, encodeTransaction } from "../disk-codec.ts";
import { decodeEntry } from "../entry-codec.ts";
import { explain } from "../storage-error.ts";
import { Store } from "../store.ts";

/** The SQLite disk without its worker thread, so that it can run on virtual time. `perform` schedules each call. */
export function openInlineDisk(
  dataDir: string,
  perform: <Result>(work: () => Result) => Promise<Result>,
): Disk & { close(): void } {
  let opened: Store | undefined;
  const use = <Result>(work: (store: Store) => Result): Promise<Result> =>
    perform(() => {
      try {
        opened ??= new Store(dataDir);
        return work(opened);
      } catch (error) {
        throw explain(error, opened?.path ?? dataDir);
      }
    });
  return {
    load: () => use((store) => decodeStored(store.load())),
    readEntries: (after) =>
      use((store) => store.readEntries(after).map((row) => decodeEntry(fromBinary(EntrySchema, row)))),
    readChunk: (id, number) => use((store) => store.readChunk(id, number)),
    commit: (transaction) => use((store) => store.commit([encodeTransaction(transaction)])),
    copyAside: () => Promise.reject(new Error("a copy is made in real time")),
    close: () => opened?.close(),
  };
}
