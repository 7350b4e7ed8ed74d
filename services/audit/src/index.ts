import { createClient } from "@connectrpc/connect";
import { FeedService, SinkService } from "@quorate/api/internal/v1/audit";
import {
  dial,
  internalService,
  machineService,
  type Runtime,
  type Service,
  serveInternal,
  watchStorage,
} from "@quorate/runtime";
import { limits } from "@quorate/state";
import type { Feed } from "./follower.ts";
import { Histories } from "./histories.ts";
import { observeSink } from "./metrics.ts";
import { createSink } from "./sink.ts";

export interface AuditOptions {
  readonly listen: string;
  readonly dataDir: string;
  readonly nodes: readonly string[];
  /** How many denials are kept, and as many refusals. */
  readonly keepRefusals: number;
}

const answerMs = 5000;

/** Starts the audit sink. It is ready at once, because it can answer from its database without any node. */
export async function startAudit(options: AuditOptions, runtime: Runtime): Promise<Service> {
  const histories = new Histories(options.dataDir);
  const counter = runtime.meter.createCounter("quorate_audit_records", { description: "Records stored, by result" });
  const { handlers, follower } = createSink(
    histories,
    { nodes: options.nodes, keptReports: options.keepRefusals, keptByNodes: limits.records },
    {
      ...runtime,
      open: (address) => openFeed(address, runtime),
      stored(records) {
        for (const { result } of records) counter.add(1, { result });
      },
    },
  );
  observeSink(runtime.meter, histories, follower);
  watchStorage(runtime, options.dataDir);

  const services = [internalService(SinkService, "authority", handlers), machineService(runtime)];
  const listener = await serveInternal(runtime, {
    listen: options.listen,
    services,
    problem: runtime.vitals.problem,
  }).catch(async (error: unknown) => {
    await follower.close();
    histories.close();
    throw error;
  });
  return {
    address: listener.address,
    async stop() {
      await Promise.all([follower.close(), listener.close()]);
      histories.close();
    },
  };
}

function openFeed(address: string, { credentials }: Runtime): Feed {
  const { transport, close } = dial(address, "node", credentials);
  const client = createClient(FeedService, transport);
  return {
    read: (afterSequence, waitMs) => client.readRecords({ afterSequence, waitMs }, { timeoutMs: waitMs + answerMs }),
    close,
  };
}
