import { setImmediate as nextTurn } from "node:timers/promises";
import { Code, ConnectError, type ServiceImpl } from "@connectrpc/connect";
import type { SinkService } from "@quorate/api/internal/v1/audit";
import type { Record } from "@quorate/api/v1/audit";
import { Conditions } from "@quorate/runtime/conditions";
import { newestClusterVersion } from "@quorate/state";
import Sqlite from "better-sqlite3";
import { Follower, type FollowerPorts } from "./follower.ts";
import { Reports } from "./reports.ts";
import { listRecords, recordsAfter, votersAt } from "./search.ts";
import type { Store } from "./store.ts";
import { type Cluster, verifyChain } from "./verify.ts";

export interface SinkSettings {
  readonly nodes: readonly string[];
  /** How many denials are kept, and as many refusals. */
  readonly keptReports: number;
  /** How many of the newest records the nodes keep. */
  readonly keptByNodes: number;
}

export interface Sink {
  readonly handlers: ServiceImpl<typeof SinkService>;
  readonly follower: Follower;
}

const searchWaitMs = 2000;
const verifyWaitMs = 3000;
const followerLimit = 256;
const verifierLimit = 4;

export function createSink(store: Store, settings: SinkSettings, ports: FollowerPorts): Sink {
  const arrivals = new Conditions(ports.clock);
  const reports = new Reports(store, settings.keptReports);
  const follower = new Follower(store, settings.nodes, { ...ports, stored });
  const enterFollow = gate(followerLimit, "streams follow the audit records");
  const enterVerify = gate(verifierLimit, "checks of the audit chain are running");
  const cluster: Cluster = {
    kept: BigInt(settings.keptByNodes),
    async read(after) {
      const reads = follower.followed.map(async (feed) => (await feed.read(after, 1000)).records);
      // A node that is behind answers last, since it waits for the record.
      return Promise.any(reads).catch(() => undefined);
    },
  };

  function stored(records: readonly Record[]): void {
    ports.stored(records);
    arrivals.check();
  }

  function startOf(cursor: string): bigint {
    if (cursor === "") return store.lastId();
    const [, storeId, id = ""] = /^([0-9a-f]+)_(\d{1,18})$/.exec(cursor) ?? [];
    if (!storeId) throw new ConnectError("the cursor is not one that a stream gave out", Code.InvalidArgument);
    if (storeId === store.state().store_id && BigInt(id) <= store.lastId()) return BigInt(id);
    throw new ConnectError("the sink's database was replaced: list the records, and follow anew", Code.OutOfRange);
  }

  const handlers: ServiceImpl<typeof SinkService> = {
    describe() {
      const { cluster_id: clusterId, generation } = store.state();
      return { maxClusterVersion: newestClusterVersion, clusterId, generation };
    },

    report({ id, records }) {
      stored(reports.add(id, records));
      return {};
    },

    async list({ request, head }) {
      await follower.reach(head, searchWaitMs);
      return { response: request && (await reading(() => listRecords(store, request))) };
    },

    async voters({ request, head }) {
      await follower.reach(head, searchWaitMs);
      return { response: await reading(() => votersAt(store, request?.time)) };
    },

    async verify({ head }, { signal }) {
      const leave = enterVerify();
      try {
        await follower.reach(head, verifyWaitMs, true);
        return { response: await reading(() => verifyChain(store, cluster, head, signal)) };
      } finally {
        leave();
      }
    },

    // It reads from the database as the caller consumes, so a slow caller needs no buffer.
    async *follow({ request }, { signal }) {
      let position = startOf(request?.cursor ?? "");
      const cursor = (): string => `${store.state().store_id}_${position}`;
      const leave = enterFollow();
      // A stream whose caller has gone may never be resumed, so `finally` alone would not give its place back.
      signal.addEventListener("abort", () => {
        leave();
        arrivals.check();
      });
      try {
        yield { response: { cursor: cursor() } };
        while (!signal.aborted) {
          const { records, id } = recordsAfter(store, request?.filter, position);
          position = id;
          if (records.length > 0) yield { response: { records, cursor: cursor() } };
          await nextTurn();
          await arrivals.until(() => signal.aborted || store.lastId() > position, ports.clock.now() + 60_000);
        }
      } finally {
        leave();
      }
    },
  };
  return { handlers, follower };
}

/** Names the cause if the database is damaged, which the caller would otherwise take for a sink that is down. */
async function reading<T>(read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    throw new ConnectError(`the audit sink's database cannot be read: ${error.message}`, Code.DataLoss);
  }
}

/** Lets `limit` callers in at a time. Entering gives the function with which to leave. */
function gate(limit: number, what: string): () => () => void {
  const inside = new Set<symbol>();
  return () => {
    if (inside.size >= limit) throw new ConnectError(`${limit} ${what}, which is the limit`, Code.ResourceExhausted);
    const place = Symbol();
    inside.add(place);
    return () => void inside.delete(place);
  };
}
