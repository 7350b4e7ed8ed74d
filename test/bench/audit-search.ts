// Usage: node scripts/run.mjs test/bench/audit-search.ts [RECORDS]
// Fills a sink's database, and times the first page of each search, encoded as it is sent.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { create, toBinary } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { ListRecordsRequestSchema, ListRecordsResponseSchema } from "@quorate/api/v1/audit";
import { epoch, extendChain, grow, listRecords, Store, verifyChain } from "@quorate/audit/testing";

const count = Number(process.argv[2] ?? 1_000_000);
const batch = 50_000;
const runs = 9;
const targetMs = 100;

// Each value matches many records, and several pairs of them match none: the worst case for a single index.
function fields(n) {
  return {
    actor: n % 2 ? "admin" : "system:autopilot",
    command: n % 2 ? ["add", "remove", "replace"][n % 3] : "promote",
    target: `node-${n % 50}`,
    result: n % 10 === 1 ? "no_change" : "committed",
    oldVoters: ["node-1", "node-2", "node-3"],
    newVoters: ["node-1", "node-2", "node-4"],
  };
}

const at = (fraction) => timestampFromMs(epoch + count * fraction * 1000);
const searches = {
  "no filter": {},
  actor: { actor: "admin" },
  target: { target: "node-7" },
  command: { command: "replace" },
  result: { result: "no_change" },
  index: { index: BigInt(count) },
  "trace ID": { traceId: (count - 1).toString(16).padStart(32, "0") },
  since: { since: at(0.9) },
  until: { until: at(0.5) },
  "actor and since": { actor: "admin", since: at(0.9) },
  "actor and command": { actor: "admin", command: "remove" },
  "target and result": { target: "node-11", result: "no_change" },
  "actor and command, no match": { actor: "admin", command: "promote" },
  "actor and target, no match": { actor: "admin", target: "node-8" },
  "actor and result, no match": { actor: "system:autopilot", result: "no_change" },
  "command and result, no match": { command: "promote", result: "no_change" },
  "target and command, no match": { target: "node-7", command: "promote" },
  "target, actor and result, no match": { target: "node-7", actor: "admin", result: "no_change" },
};

const dataDir = mkdtempSync(join(tmpdir(), "quorate-bench-"));
try {
  let store = new Store(dataDir);
  store.setState({ generation: 1n });
  let tail = [];
  for (let made = 0; made < count; made += batch) {
    const records = grow(tail, Math.min(batch, count - made), fields).slice(tail.length);
    extendChain(store, records);
    tail = records.slice(-1);
  }
  store.close();
  const megabytes = Math.round(statSync(join(dataDir, "audit.db")).size / 1e6);
  console.log(`${count} records, ${megabytes} MB, Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);

  store = new Store(dataDir);
  const rows = Object.entries(searches).map(([search, filter]) => {
    let records = 0;
    const times = Array.from({ length: runs }, () => {
      const start = performance.now();
      const page = listRecords(store, create(ListRecordsRequestSchema, { filter }));
      toBinary(ListRecordsResponseSchema, page);
      records = page.records.length;
      return Number((performance.now() - start).toFixed(1));
    });
    return { search, records, firstMs: times[0], medianMs: times.toSorted((a, b) => a - b)[runs >> 1] };
  });
  console.table(rows);
  if (rows.some(({ medianMs }) => medianMs >= targetMs)) process.exitCode = 1;

  const start = process.cpuUsage();
  const { intact } = await verifyChain(store, { kept: 0n, read: async () => undefined }, tail[0]);
  const { user, system } = process.cpuUsage(start);
  console.log(`verify: ${intact ? "intact" : "broken"}, ${((user + system) / 1e6).toFixed(1)} s of CPU`);
  if (!intact) process.exitCode = 1;
  store.close();
} finally {
  rmSync(dataDir, { recursive: true });
}
