import type { Finding } from "@quorate/api/v1/findings";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health } from "@quorate/api/v1/roster";
import { newestClusterVersion } from "@quorate/state";
import { about, finding } from "@quorate/state/findings";
import { formatBytes } from "@quorate/state/sizes";
import { describeService } from "../upgrade.ts";
import { examineMembers, examineQuorum } from "./members.ts";
import { examineZones } from "./zones.ts";

/** What a status shows to be wrong, each with its next command. `causes` is as `examineMembers` takes it. */
export function examineStatus(status: GetStatusResponse, causes: ReadonlyMap<string, string>): Finding[] {
  const disputed =
    "the voters' states differ, and no majority agrees: see docs/guarantees.md#members-compare-their-states";
  const blocked = status.automation.filter((words) => status.warnings.includes(words));
  const zones = examineZones(status);
  return [
    ...examineQuorum(status),
    ...examineMembers(status, causes),
    ...zones,
    ...examineVersions(status),
    ...(status.statesDisputed ? [finding("digests", disputed, "quorate backup FILE", true)] : []),
    ...examineLimits(status),
    ...examineSink(status),
    ...blocked
      .filter((words) => !zones.some(({ message }) => message === words))
      .map((words) => finding("settings", words, "quorate policy get")),
  ];
}

function examineVersions({ clusterVersion, upgradePending, services, members, stale }: GetStatusResponse): Finding[] {
  const turnedAway = services
    .filter(({ maxClusterVersion }) => maxClusterVersion < clusterVersion)
    .map((service) => `${describeService(service)} is too old for cluster version ${clusterVersion}: upgrade it`)
    .map((message) => finding("versions", message, "quorate status", true));
  if (upgradePending && !stale) {
    const message = `every service supports cluster version ${newestClusterVersion}, and the cluster is at ${clusterVersion}`;
    return [...turnedAway, finding("versions", message, "quorate upgrade finish")];
  }
  const answering = members.filter(({ health }) => health === Health.HEALTHY);
  const running = new Set([...answering, ...services].map(({ softwareVersion }) => softwareVersion || "0.1.0"));
  const message = `the services run different versions (${[...running].sort().join(", ")}): upgrade the older ones`;
  return [...turnedAway, ...(running.size > 1 ? [finding("versions", message, "quorate status")] : [])];
}

function examineLimits({ policy, usedBytes, shares }: GetStatusResponse): Finding[] {
  const full = shares.flatMap(({ name, actors }) =>
    actors
      .filter(({ used, limit }) => isNear(used, limit))
      .map(
        ({ actor, used, limit }) =>
          `${actor} holds ${used} of the ${limit} ${name} that it may: mend or stop that caller`,
      )
      .map((message) => finding("limits", message, "quorate status")),
  );
  const limit = policy?.maxBytes;
  if (limit === undefined || !isNear(usedBytes, limit)) return full;
  const message = `${formatBytes(usedBytes)} of max_bytes, ${formatBytes(limit)}, is used: delete something, or raise it`;
  const command = `quorate policy set --max-bytes ${(2n * usedBytes) / 2n ** 20n + 1n}MiB`;
  return [...full, finding("limits", message, command, 100n * usedBytes >= 99n * limit)];
}

/** Only a node counts what `max_keys` bounds. */
export function examineNames(count: number, maxKeys: number): Finding[] {
  if (!isNear(BigInt(count), BigInt(maxKeys))) return [];
  const message = `${count} of the ${maxKeys} keys, leases, records and groups in max_keys exist: delete some, or raise it`;
  return [finding("limits", message, `quorate policy set --max-keys ${2 * count}`, count >= maxKeys)];
}

function isNear(used: bigint, limit: bigint): boolean {
  return 10n * used >= 9n * limit;
}

function examineSink({ auditSink }: GetStatusResponse): Finding[] {
  if (!auditSink) {
    const message = "this authority has no audit sink, so denials go unrecorded: restart it with --audit";
    return about("authority", [finding("sink", message, "quorate serve audit --help")]);
  }
  const { problem, answering } = auditSink;
  return problem ? about("audit sink", [finding("sink", problem, "quorate audit verify", !answering)]) : [];
}

const toleratedSkewMs = 2000;

/** `doubtMs` is half the round trip in which the clock was read. */
export function examineClock(aheadMs: number, doubtMs: number): Finding[] {
  if (Math.abs(aheadMs) - doubtMs <= toleratedSkewMs) return [];
  const offset = `${Math.round(Math.abs(aheadMs) / 1000)} s ${aheadMs > 0 ? "ahead of" : "behind"}`;
  const message = `its clock is ${offset} the authority's, which skews audit times and a recovery's epochs: set the wrong one`;
  return [finding("clocks", message, "timedatectl set-ntp true")];
}
