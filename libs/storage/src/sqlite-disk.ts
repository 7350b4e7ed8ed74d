import { Worker } from "node:worker_threads";
import { fromBinary } from "@bufbuild/protobuf";
import { EntrySchema } from "@quorate/api/storage/v1/log";
import type { Disk } from "./disk.ts";
import { decodeStored, encodeTransaction } from "./disk-codec.ts";
import type { RawStored, Reply, Request } from "./disk-protocol.ts";
import { decodeEntry } from "./entry-codec.ts";
import { StorageError } from "./storage-error.ts";

export interface SqliteDisk extends Disk {
  /** Finishes the calls already made, and frees the directory. */
  close(): Promise<void>;
}

interface Caller {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/**
 * Opens a node's data directory, in a worker thread so that a slow disk stops no timer. Nothing in the directory
 * is created or changed until the first `commit` or `copyAside`. Failures are `StorageError`s.
 *
 * @param workerFile disk-worker.ts, bundled.
 */
export async function openDisk(dataDir: string, workerFile: URL): Promise<SqliteDisk> {
  // The worker keeps nothing between calls, so a small nursery is enough.
  const worker = new Worker(workerFile, { resourceLimits: { maxYoungGenerationSizeMb: 3 } });
  const exited = new Promise((resolve) => worker.once("exit", resolve));
  const callers: Caller[] = [];
  let ended: StorageError | undefined;

  worker.on("message", ({ count, value, error }: Reply) => {
    for (const caller of callers.splice(0, count)) {
      if (error === undefined) caller.resolve(value);
      else caller.reject(new StorageError(error));
    }
  });
  worker.on("error", (error) => {
    ended = new StorageError(`the database worker for ${dataDir} failed: ${error.message}`);
    for (const caller of callers.splice(0)) caller.reject(ended);
  });

  // Callers get this very promise, with no `then` between, so that calls of every kind settle in order.
  function ask<Raw, Value>(request: Request, decode: (raw: Raw) => Value): Promise<Value> {
    if (ended) return Promise.reject(ended);
    return new Promise((resolve, reject) => {
      worker.postMessage(request);
      const settle = (raw: unknown): void => {
        try {
          resolve(decode(raw as Raw));
        } catch (error) {
          reject(error);
        }
      };
      callers.push({ resolve: settle, reject });
    });
  }

  // By message: terminating a thread that is inside SQLite can abort the process.
  async function close(): Promise<void> {
    const closing = ended ? undefined : ask({ kind: "close" }, asIs);
    ended ??= new StorageError(`${dataDir} is closed`);
    await Promise.all([closing, exited]);
  }

  await ask({ kind: "open", dataDir }, asIs).catch(async (error: Error) => {
    await close();
    throw error;
  });
  return {
    load: () => ask({ kind: "load" }, (raw: RawStored) => decodeStored(raw)),
    readEntries: (after) =>
      ask({ kind: "readEntries", after }, (rows: Uint8Array[]) =>
        rows.map((row) => decodeEntry(fromBinary(EntrySchema, row))),
      ),
    readChunk: (snapshotId, number) => ask({ kind: "readChunk", snapshotId, number }, asIs<Uint8Array | undefined>),
    commit: (transaction) => ask({ kind: "commit", transaction: encodeTransaction(transaction) }, asIs<void>),
    copyAside: () => ask({ kind: "copyAside" }, asIs<string>),
    close,
  };
}

function asIs<Value>(value: Value): Value {
  return value;
}
