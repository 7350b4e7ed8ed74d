import { setImmediate as nextTurn } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { Code, ConnectError, type ServiceImpl } from "@connectrpc/connect";
import { type DescribeResponse, DescribeResponseSchema, type SinkService } from "@quorate/api/internal/v1/audit";
import type { Record } from "@quorate/api/v1/audit";
import { Conditions } from "@quorate/runtime/conditions";
import { newestClusterVersion } from "@quorate/state";
import { Follower, type FollowerPorts } from "./follower.ts";
import type { Histories } from "./histories.ts";
import { readHistory } from "./read-history.ts";
import { addReport } from "./reports.ts";
import { listRecords, recordsAfter, votersAt } from "./search.ts";
import type { Store } from "./store.ts";
import { type Cluster, verifyChain } from "./verify.ts";
import { WriteFailure } from "./write-failure.ts";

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

const describeWaitMs = 600;
const searchWaitMs = 2000;
const verifyWaitMs = 3000;
const followerLimit = 256;
const verifierLimit = 4;

export function createSink(
  histories: Histories,
  settings: SinkSettings,
  ports: Omit<FollowerPorts, "writeFailed">,
): Sink {
  const arrivals = new Conditions(ports.clock);
  const failure = new WriteFailure(ports);
  const follower = new Follower(histories, settings.nodes, {
    ...ports,
    stored,
    writeFailed: (error) => failure.note(error),
  });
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

  function describe(): DescribeResponse {
    const { cluster_id: clusterId, generation, cursor: sequence } = histories.followed.state();
    return create(DescribeResponseSchema, {
      maxClusterVersion: newestClusterVersion,
      clusterId,
      generation,
      sequence,
      nodesFollowed: follower.followed.length,
      writeFailure: failure.cause,
    });
  }

  function startOf(store: Store, cursor: string): bigint {
    if (cursor === "") return store.lastId();
    const [, storeId, id = ""] = /^([0-9a-f]+)_(\d{1,18})$/.exec(cursor) ?? [];
    if (!storeId) throw new ConnectError("the cursor is not one that a stream gave out", Code.InvalidArgument);
    if (storeId === store.state().store_id && BigInt(id) <= store.lastId()) return BigInt(id);
    throw replaced();
  }

  const handlers: ServiceImpl<typeof SinkService> = {
    async describe({ head }) {
      await follower.reach(head, describeWaitMs);
      return describe();
    },

    report({ id, records }) {
      try {
        stored(addReport(histories.followed, settings.keptReports, id, records));
      } catch (error) {
        if (!(error instanceof ConnectError)) failure.note(error as Error);
        throw error;
      }
      return {};
    },

    async list({ request, head }) {
      await follower.reach(head, searchWaitMs);
      if (!request) return {};
      return readHistory(histories, request.clusterId, (store) => ({
        response: { ...listRecords(store, request), clusterId: store.state().cluster_id },
        description: store === histories.followed ? describe() : undefined,
      }));
    },

    async voters({ request, head }) {
      await follower.reach(head, searchWaitMs);
      return { response: await readHistory(histories, "", (store) => votersAt(store, request?.time)) };
    },

    async verify({ request, head }, { signal }) {
      const leave = enterVerify();
      try {
        await follower.reach(head, verifyWaitMs, true);
        const verdict = await readHistory(histories, request?.clusterId ?? "", (store) =>
          store === histories.followed
            ? verifyChain(store, cluster, head, signal)
            : verifyChain(store, { ...cluster, read: async () => undefined }, undefined, signal),
        );
        return { response: { ...verdict, setAsideClusterIds: histories.setAsideIds() } };
      } finally {
        leave();
      }
    },

    // It reads from the database as the caller consumes, so a slow caller needs no buffer.
    async *follow({ request }, { signal }) {
      const store = histories.followed;
      let position = startOf(store, request?.cursor ?? "");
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
          if (store.closed) throw replaced();
          const { records, id } = recordsAfter(store, request?.filter, position);
          position = id;
          if (records.length > 0) yield { response: { records, cursor: cursor() } };
          await nextTurn();
          await arrivals.until(
            () => signal.aborted || store.closed || store.lastId() > position,
            ports.clock.now() + 60_000,
          );
        }
      } finally {
        leave();
      }
    },
  };
  return { handlers, follower };
}

function replaced(): ConnectError {
  const cause = "the sink's database was replaced, or it follows another cluster";
  return new ConnectError(`${cause}: list the records, and follow anew`, Code.OutOfRange);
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
