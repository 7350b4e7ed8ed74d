import { createNoopMeter, type Meter } from "@opentelemetry/api";
import type { Share } from "@quorate/api/v1/roster";
import type { Metrics, MetricsParts } from "./prometheus.ts";

/** Bucket bounds for a histogram of durations in seconds: pass them as its `advice.explicitBucketBoundaries`. */
export const latencyBuckets = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/** With no address the instruments do nothing, and the SDK is not loaded. */
export async function serveMetrics(address: string | undefined, parts: MetricsParts): Promise<Metrics> {
  if (address === undefined) return { meter: createNoopMeter(), close() {} };
  return (await import("./prometheus.ts")).servePrometheus(address, parts);
}

/** No label names an actor, since callers can make any number of those. */
export function observeShares(meter: Meter, shares: () => readonly Share[]): void {
  const gauge = (name: string, description: string, read: (share: Share) => number | bigint): void =>
    meter.createObservableGauge(name, { description }).addCallback((result) => {
      for (const share of shares()) result.observe(Number(read(share)), { share: share.name });
    });
  gauge("quorate_share_used", "How much of a bounded thing all actors hold", ({ used }) => used);
  gauge("quorate_share_limit", "How much of it there is", ({ limit }) => limit);
  gauge("quorate_share_fullest_actor_ratio", "How near its own limit the heaviest actor is", ({ actors: [first] }) =>
    first ? Number(first.used) / Number(first.limit) : 0,
  );
}
