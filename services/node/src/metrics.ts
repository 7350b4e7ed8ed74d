import type { Meter, ObservableGauge } from "@opentelemetry/api";
import type { View } from "@quorate/api/internal/v1/control";
import type { Member } from "@quorate/api/storage/v1/log";
import { failureTolerance, isHealthy, toleratesZoneLoss } from "@quorate/policy";
import { latencyBuckets, observeShares, softwareVersion } from "@quorate/runtime";
import { newestClusterVersion } from "@quorate/state";
import type { Node, NodeGauges, NodePorts } from "./logic/ports.ts";

type Reading = (gauges: NodeGauges) => number | bigint | boolean | undefined;

const gauges: Record<string, [description: string, read: Reading]> = {
  quorate_leader: ["1 if this node leads", (node) => node.leading],
  quorate_has_leader: ["1 if this node leads, or hears from a leader", (node) => node.hasLeader],
  quorate_term: ["The Raft term", (node) => node.term],
  quorate_commit_index: ["The last entry known to be committed", (node) => node.commitIndex],
  quorate_applied_index: ["The last entry applied", (node) => node.appliedIndex],
  quorate_snapshot_index: ["The last entry in the newest snapshot", (node) => node.snapshotIndex],
  quorate_failure_tolerance: [
    "How many more voters can fail; on the leader only",
    ({ view }) => view && failureTolerance(view),
  ],
  quorate_zone_tolerance: ["1 if any one zone can fail; on the leader only, if members have zones", zoneTolerance],
  quorate_keys: ["How many keys have a home", (node) => node.keys],
  quorate_leases: ["How many leases are held", (node) => node.leases],
  quorate_presences: ["How many presences are open", (node) => node.presences],
  quorate_records: ["How many records are stored", (node) => node.records],
  quorate_tokens: ["How many tokens the cluster keeps, expired ones included", (node) => node.tokens],
  quorate_groups: ["How many partition groups there are", (node) => node.groups],
  quorate_group_workers: ["How many workers they have", (node) => node.workers],
  quorate_partitions_unowned: ["How many of their partitions have no owner", (node) => node.unownedPartitions],
  quorate_state_names: ["How much counts toward the policy's max_keys", (node) => node.names],
  quorate_state_max_names: ["The policy's max_keys", (node) => node.maxNames],
  quorate_state_bytes: ["How much counts toward the policy's max_bytes", (node) => node.usedBytes],
  quorate_state_max_bytes: ["The policy's max_bytes; from cluster version 2", (node) => node.maxBytes],
  quorate_cluster_version: ["The cluster version of this node's state", (node) => node.clusterVersion],
  quorate_max_cluster_version: ["The highest cluster version that this node supports", () => newestClusterVersion],
  quorate_state_diverged: ["1 if this node's state differs from the majority's", (node) => node.diverged],
  quorate_state_disputed: ["1 if the voters' states differ and have no majority", (node) => node.statesDisputed],
  quorate_state_agreed_index: ["The last entry at which a majority held the same state", (node) => node.agreedIndex],
};

type MemberReading = (member: Member, view: View | undefined) => number | bigint | boolean | undefined;

const memberGauges: Record<string, [description: string, read: MemberReading]> = {
  quorate_member_voter: ["1 for a voter, and 0 for a learner", ({ voter }) => voter],
  quorate_member_maintenance: ["1 while a member is in maintenance", ({ maintenance }) => maintenance !== undefined],
  quorate_member_healthy: [
    "1 if it answers and has caught up; on the leader only",
    ({ name }, view) => view && isHealthy(view, name),
  ],
  quorate_member_lag_entries: [
    "How many entries of the leader's log a member lacks; on the leader only",
    ({ name }, view) => view?.progress.find((each) => each.name === name)?.lag,
  ],
};

function zoneTolerance({ view }: NodeGauges): boolean | undefined {
  const zoned = view?.roster?.members.some(({ zone }) => zone !== "");
  return view && zoned ? toleratesZoneLoss(view) : undefined;
}

export function createMeasure(meter: Meter): NodePorts["measure"] {
  const advice = { explicitBucketBoundaries: latencyBuckets };
  const histograms = {
    commit: meter.createHistogram("quorate_commit_duration_seconds", {
      description: "From append to apply, on the leader",
      advice,
    }),
    disk: meter.createHistogram("quorate_disk_write_duration_seconds", {
      description: "From asking for a write until it is durable",
      advice,
    }),
  };
  return (what, ms) => histograms[what].record(ms / 1000);
}

export function observeGauges(meter: Meter, node: Pick<Node, "gauges">, name: string): void {
  const define = <Read>([metric, [description, read]]: [string, [string, Read]]): [ObservableGauge, Read] => [
    meter.createObservableGauge(metric, { description }),
    read,
  ];
  const own = Object.entries(gauges).map(define);
  const ofMembers = Object.entries(memberGauges).map(define);
  meter.addBatchObservableCallback(
    (result) => {
      const now = node.gauges();
      const observe = (gauge: ObservableGauge, value: ReturnType<Reading>, labels = {}): void =>
        value === undefined ? undefined : result.observe(gauge, Number(value), labels);
      for (const [gauge, read] of own) observe(gauge, read(now));
      for (const [gauge, read] of ofMembers) {
        for (const member of now.members) observe(gauge, read(member, now.view), { member: member.name });
      }
    },
    [...own, ...ofMembers].map(([gauge]) => gauge),
  );
  meter
    .createObservableGauge("quorate_node_info", { description: "Says which member a target is" })
    .addCallback((gauge) => gauge.observe(1, { member: name, version: softwareVersion }));
  observeShares(meter, () => node.gauges().shares);
}
