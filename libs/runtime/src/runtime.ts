import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Meter } from "@opentelemetry/api";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { watchCertificate } from "./certificate-watch.ts";
import { type Credentials, type Role, watchCredentials } from "./credentials.ts";
import { createLog } from "./log.ts";
import { serveMetrics } from "./metrics.ts";
import type { Clock, LogLevel, Random, World } from "./ports.ts";
import type { Reloading } from "./reloading.ts";
import { exporterFromEnvironment } from "./span-exporter.ts";
import { createTracer } from "./tracer.ts";
import { softwareVersion } from "./version.ts";
import { Vitals } from "./vitals.ts";

export interface RuntimeOptions {
  readonly role: Role;
  /** Tells this process from others of its role, in logs and traces: a node's name. */
  readonly instance?: string | undefined;
  /** The role's directory. */
  readonly credentials: string;
  readonly logLevel?: LogLevel | undefined;
  readonly metricsListen?: string | undefined;
}

/** The real world of one service. */
export interface Runtime extends World {
  /** Instruments are named `quorate_*`. The exporter adds `_total` to a counter. */
  readonly meter: Meter;
  readonly credentials: Reloading<Credentials>;
  readonly vitals: Vitals;
  close(): Promise<void>;
}

/** How long a stopping service waits for the trace collector. */
const flushMs = 400;

export const clock: Clock = {
  now: () => performance.now(),
  wall: () => Date.now(),
  after(ms, run) {
    // Node runs a timer at once if its delay does not fit in 31 bits.
    const timer = setTimeout(run, Math.min(ms, 2 ** 31 - 1));
    return () => clearTimeout(timer);
  },
  soon: (run) => void setImmediate(run),
};

export const random: Random = { fraction: Math.random, id: () => randomBytes(16).toString("hex") };

export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { role, instance } = options;
  // Node loads its Fetch classes on first use, which takes tens of milliseconds. That should not fall on a first call.
  new Headers();
  const log = createLog({ service: role, instance }, options.logLevel);
  const credentials = watchCredentials(options.credentials, role, log);
  const resource = resourceFromAttributes({
    "service.name": `quorate-${role}`,
    "service.version": softwareVersion,
    "service.instance.id": instance ?? random.id(),
  }).merge(detectResources({ detectors: [envDetector] }));
  const tracer = createTracer(resource, await exporterFromEnvironment(log));
  const vitals = new Vitals();
  const metrics = await serveMetrics(options.metricsListen, { resource, log, problem: vitals.problem });
  const remedy = (): { advice: string; command: string } => ({
    advice: `renew it, and copy DIR/${role} to its host`,
    command: `quorate cert renew DIR${credentials.current.caExpiresFirst ? " --new-ca" : ""}`,
  });
  watchCertificate(
    { meter: metrics.meter, vitals, clock },
    { role, pair: credentials, remedy, path: options.credentials },
  );

  return {
    clock,
    random,
    tracer,
    log,
    meter: metrics.meter,
    credentials,
    vitals,
    async close() {
      credentials.close();
      metrics.close();
      await Promise.race([tracer.flush(), delay(flushMs)]);
    },
  };
}
