import type { ServiceImpl } from "@connectrpc/connect";
import type { AuditService, SinkStatus } from "@quorate/api/v1/audit";
import type { World } from "@quorate/runtime/ports";
import type { ChainHead } from "../logic/ports.ts";
import { createRelay, type RelayOptions } from "./relay.ts";
import type { Report } from "./report-backlog.ts";
import { ReportQueue } from "./report-queue.ts";
import { SinkMonitor } from "./sink-monitor.ts";
import { onlyIfCurrent } from "./sink-version.ts";

export type { Report };

export interface AuditLinkOptions extends RelayOptions {
  readonly world: Pick<World, "clock" | "random" | "log">;
}

/** The authority's side of auditing. */
export interface AuditLink {
  /** They expect the caller's scope to have been checked. */
  readonly handlers: ServiceImpl<typeof AuditService>;
  /** Queues a denial or a refusal for the sink, and returns at once. It fills in the time. */
  report(record: Report): void;
  /** Undefined if there is no sink. */
  sinkStatus(head: ChainHead | undefined, waitMs: number): Promise<SinkStatus | undefined>;
  /** Gives queued reports a moment to reach the sink. */
  close(): Promise<void>;
}

export function createAuditLink(options: AuditLinkOptions): AuditLink {
  const sink = options.sink && onlyIfCurrent(options.sink, () => options.authority?.known().clusterVersion ?? 1);
  const queue = sink && new ReportQueue(sink, options.world);
  const monitor = sink && new SinkMonitor(sink, options.world.clock, () => queue?.waiting ?? 0);
  return {
    handlers: createRelay({ ...options, sink }, monitor, options.world.clock),
    report: (record) => queue?.add(record),
    sinkStatus: async (head, waitMs) => monitor?.status(head, waitMs),
    async close() {
      monitor?.close();
      await queue?.close();
    },
  };
}
