import type { Backup } from "@quorate/node/logic";
import { count } from "../roster/render-status.ts";
import { table } from "../shared/index.ts";

export function factsOf({ snapshot: { clusterId, generation, index, checksum }, state }: Backup): object {
  return { clusterId, generation: String(generation), index: Number(index), keys: state.keys.size, checksum };
}

export function describeBackup({ snapshot, state }: Backup): string {
  return `cluster ${snapshot.clusterId} at index ${snapshot.index}, with ${count(state.keys.size, "key")}`;
}

export function warningsOf({ state: { tokens } }: Backup): string[] {
  if (tokens.size === 0) return [];
  const advice = `the backup has ${tokens.size}, so check \`quorate token list\``;
  return [`tokens revoked since the backup work again, and those created since do not: ${advice}`];
}

/** What a restore would bring back, as JSON and as lines. */
export function contentsOf({ snapshot, state }: Backup): { facts: object; lines: string[] } {
  const { roster, keys, dataRecords, groups, tokens, grants } = state;
  const members = roster.members.map(({ name, address, zone, voter }) => ({ name, address, zone, voter }));
  const counts = { keys: keys.size, records: dataRecords.size, groups: groups.size, tokens: tokens.size };
  const clusterVersion = roster.clusterVersion || 1;
  const summary = [
    ["Cluster", `${snapshot.clusterId}, generation ${snapshot.generation}, cluster version ${clusterVersion}`],
    ["Taken at", `index ${snapshot.index}, roster version ${roster.version}`],
    [
      "Holds",
      Object.entries(counts)
        .map(([what, amount]) => count(amount, what.slice(0, -1)))
        .join(", "),
    ],
    ["Drops", count(grants.size, "lease")],
  ];
  const rows = members.map(({ name, voter, zone, address }) => [name, voter ? "voter" : "learner", zone, address]);
  return {
    facts: { clusterVersion, rosterVersion: String(roster.version), ...counts, leases: grants.size, members },
    lines: [...table([], summary), "", ...table(["NAME", "ROLE", "ZONE", "ADDRESS"], rows)],
  };
}
