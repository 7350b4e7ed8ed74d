import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient, createRouterTransport } from "@connectrpc/connect";
import { SinkService } from "@quorate/api/internal/v1/audit";
import { clock } from "@quorate/runtime";
import { Conditions } from "@quorate/runtime/conditions";
import Sqlite from "better-sqlite3";
import { onTestFinished } from "vitest";
import type { Follower } from "../follower.ts";
import { Histories } from "../histories.ts";
import { createSink } from "../sink.ts";
import { epoch } from "./index.ts";

/** A sink on a real database, and scripted nodes for it to follow. */
export function createRig({ seeds = ["a:1"], kept = 1000, keptReports = 1000 } = {}) {
  const dataDir = mkdtempSync(join(tmpdir(), "quorate-audit-"));
  const changes = new Conditions(clock);
  const nodes = new Map();
  const spans = [];
  const logs = [];
  let running: { histories: Histories; follower: Follower } | undefined;

  function open(address) {
    let closed = false;
    let seen: unknown;
    return {
      async read(after, waitMs) {
        const due = () => closed || nodes.get(address) !== seen || !seen || seen.chain.length > after;
        await new Promise((resolve) => setImmediate(resolve));
        await changes.until(due, clock.now() + waitMs);
        const node = nodes.get(address);
        seen = node;
        if (!node || closed) throw new Error("unreachable");
        const { chain, ...rest } = node;
        const records = chain.slice(Math.max(Number(after), chain.length - kept)).slice(0, 7);
        return { generation: chain.at(-1).generation, headSequence: BigInt(chain.length), records, ...rest };
      },
      close() {
        closed = true;
        changes.check();
      },
    };
  }

  const rig = {
    dataDir,
    spans,
    logs,
    start() {
      const histories = new Histories(dataDir);
      const note = (fields, message) => logs.push({ ...fields, message });
      const ports = {
        open,
        stored() {},
        clock: { ...clock, wall: () => epoch + 3_600_000 },
        log: { debug() {}, info: note, warn: note, error: note },
        tracer: { child: (name, parent, attributes) => ({ end: () => spans.push({ name, parent, attributes }) }) },
      };
      const { handlers, follower } = createSink(histories, { nodes: seeds, keptReports, keptByNodes: kept }, ports);
      rig.sink = createClient(
        SinkService,
        createRouterTransport((router) => router.service(SinkService, handlers)),
      );
      rig.follower = follower;
      running = { histories, follower };
      return rig;
    },
    async stop() {
      await running?.follower.close();
      running?.histories.close();
      running = undefined;
    },
    /** Makes the node at `address` hold `chain`, or with no chain takes it down. */
    serve(chain, { address = "a:1", ...fields } = {}) {
      if (chain) nodes.set(address, { chain, clusterId: "c", current: true, addresses: [address], ...fields });
      else nodes.delete(address);
      changes.check();
    },
    async sync(chain, fields) {
      rig.serve(chain, fields);
      await rig.follower.reach(headOf(chain), 5000, true);
    },
    async list(request = {}) {
      return (await rig.sink.list({ request })).response.records;
    },
    async verify(chain, request = {}) {
      return (await rig.sink.verify({ head: chain && headOf(chain), request })).response;
    },
    /** Changes the database behind the sink's back. */
    async tamper(change) {
      await rig.stop();
      const database = new Sqlite(join(dataDir, "audit.db")).defaultSafeIntegers();
      if (typeof change === "string") database.exec(change);
      else change(database);
      database.close();
      rig.start();
    },
  };
  onTestFinished(async () => {
    await rig.stop();
    rmSync(dataDir, { recursive: true });
  });
  return rig.start();
}

export function headOf(chain) {
  const { generation, sequence, hash } = chain.at(-1);
  return { generation, sequence, hash };
}
