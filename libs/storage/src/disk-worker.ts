import { type MessagePort, parentPort, receiveMessageOnPort } from "node:worker_threads";
import type { RawTransaction, Reply, Request } from "./disk-protocol.ts";
import { explain } from "./storage-error.ts";
import { Store } from "./store.ts";

const port = parentPort as MessagePort;
const queue: Request[] = [];
let store: Store | undefined;
let path = "";
let working = false;

port.on("message", (request: Request) => {
  queue.push(request);
  if (!working) void work();
});

async function work(): Promise<void> {
  working = true;
  for (let request = next(); request; request = next()) {
    // Commits that queued up behind the last sync share the next one.
    const transactions = request.kind === "commit" ? [request.transaction, ...queuedTransactions()] : [];
    const count = Math.max(1, transactions.length);
    try {
      const result = perform(request, transactions);
      reply({ count, value: result instanceof Promise ? await result : result });
    } catch (error) {
      reply({ count, error: explain(error, store?.path ?? path).message });
    }
    if (request.kind === "close") return port.close();
  }
  working = false;
}

function next(): Request | undefined {
  for (let sent = receiveMessageOnPort(port); sent; sent = receiveMessageOnPort(port)) queue.push(sent.message);
  return queue.shift();
}

function queuedTransactions(): RawTransaction[] {
  const transactions: RawTransaction[] = [];
  for (const request of queue) {
    if (request.kind !== "commit") break;
    transactions.push(request.transaction);
  }
  queue.splice(0, transactions.length);
  return transactions;
}

function perform(request: Request, transactions: readonly RawTransaction[]): unknown {
  switch (request.kind) {
    case "open":
      path = request.dataDir;
      store = new Store(path);
      return undefined;
    case "load":
      return store?.load();
    case "readEntries":
      return store?.readEntries(request.after);
    case "readChunk":
      return store?.readChunk(request.snapshotId, request.number);
    case "commit":
      return store?.commit(transactions);
    case "copyAside":
      return store?.copyAside();
    case "close":
      return store?.close();
  }
}

function reply(message: Reply): void {
  port.postMessage(message);
}
