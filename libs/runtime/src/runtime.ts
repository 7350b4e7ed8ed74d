import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Meter } from "@opentelemetry/api";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { destination, pino, stdTimeFunctions } from "pino";
import { type Credentials, type Role, watchCredentials } from "./credentials.ts";
import { observeCertificateExpiry, serveMetrics } from "./metrics.ts";
import type { Clock, Logger, Random, World } from "./ports.ts";
import type { Reloading } from "./reloading.ts";
import { createTracer, exporterFromEnvironment } from "./tracer.ts";
import { softwareVersion } from "./version.ts";

export const logLevels = ["info", "warn", "error", "silent"] as const;

export interface RuntimeOptions {
  readonly role: Role;
  /** Tells this process from others of its role, in logs and traces: a node's name. */
  readonly instance?: string | undefined;
  /** The role's directory. */
  readonly credentials: string;
  readonly logLevel?: (typeof logLevels)[number] | undefined;
  readonly metricsListen?: string | undefined;
}

/** The real world of one service. */
export interface Runtime extends World {
  /** Instruments are named `quorate_*`. The exporter adds `_total` to a counter. */
  readonly meter: Meter;
  readonly credentials: Reloading<Credentials>;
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
  const log: Logger = pino(
    {
      level: options.logLevel ?? "info",
      base: { service: role, instance },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    destination({ sync: true }),
  );
  const credentials = watchCredentials(options.credentials, role, log);
  const resource = resourceFromAttributes({
    "service.name": `quorate-${role}`,
    "service.version": softwareVersion,
    "service.instance.id": instance ?? random.id(),
  }).merge(detectResources({ detectors: [envDetector] }));
  const tracer = createTracer(resource, await exporterFromEnvironment());
  const metrics = await serveMetrics(options.metricsListen, resource, log);
  observeCertificateExpiry(metrics.meter, role, credentials);

  return {
    clock,
    random,
    tracer,
    log,
    meter: metrics.meter,
    credentials,
    async close() {
      credentials.close();
      metrics.close();
      await Promise.race([tracer.flush(), delay(flushMs)]);
    },
  };
}
