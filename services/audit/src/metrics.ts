import type { Meter } from "@opentelemetry/api";
import type { Follower } from "./follower.ts";
import type { Histories } from "./histories.ts";

export function observeSink(meter: Meter, histories: Histories, follower: Follower): void {
  const gauge = (name: string, description: string, read: () => number | bigint): void =>
    meter.createObservableGauge(name, { description }).addCallback((result) => result.observe(Number(read())));

  gauge("quorate_audit_lag", "Committed records that the sink has yet to store", () => follower.lag);
  gauge(
    "quorate_audit_nodes_followed",
    "Nodes that the sink can read from. At 0 the lag is not known",
    () => follower.followed.length,
  );
  gauge("quorate_audit_sequence", "The newest committed record in the sink", () => histories.followed.state().cursor);
  gauge(
    "quorate_audit_lost_records",
    "Records that a recovery left behind",
    () => histories.followed.state().lost_count,
  );
  gauge("quorate_audit_gaps", "Stretches of history that the sink never received", () =>
    histories.followed.number("SELECT count(*) FROM records WHERE result = 'gap'"),
  );
}
