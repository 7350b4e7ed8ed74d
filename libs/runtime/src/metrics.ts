import { createNoopMeter, type Meter } from "@opentelemetry/api";
import type { Resource } from "@opentelemetry/resources";
import type { KeyPair } from "./credentials.ts";
import type { Logger } from "./ports.ts";
import type { Metrics } from "./prometheus.ts";

/** Bucket bounds for a histogram of durations in seconds: pass them as its `advice.explicitBucketBoundaries`. */
export const latencyBuckets = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/** With no address the instruments do nothing, and the SDK is not loaded. */
export async function serveMetrics(address: string | undefined, resource: Resource, log: Logger): Promise<Metrics> {
  if (address === undefined) return { meter: createNoopMeter(), close() {} };
  return (await import("./prometheus.ts")).servePrometheus(address, resource, log);
}

export function observeCertificateExpiry(meter: Meter, role: string, pair: { readonly current: KeyPair }): void {
  meter
    .createObservableGauge("quorate_certificate_expiry_timestamp_seconds", {
      description: "When a certificate, or the first CA that the service trusts, expires",
    })
    .addCallback((gauge) => gauge.observe(pair.current.expiry / 1000, { role }));
}
