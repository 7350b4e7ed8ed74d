import type { Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { refuse } from "./refusal.ts";

/** The highest cluster version that this software supports. Version 1 is what Quorate 0.1 stores, sends and does. */
export const newestClusterVersion = 2;

// Version 1 has no field for either of these, so an absent one means 1.

export function clusterVersionOf({ clusterVersion }: Pick<Roster, "clusterVersion">): number {
  return clusterVersion || 1;
}

export function maxVersionOf({ maxClusterVersion }: { readonly maxClusterVersion: number }): number {
  return maxClusterVersion || 1;
}

export function checkVersion(what: string, needed: number, clusterVersion: number): Refusal | undefined {
  if (needed <= clusterVersion) return undefined;
  const cause = `${what} needs cluster version ${needed}, and the cluster is at ${clusterVersion}`;
  return refuse("UPGRADE_NEEDED", `${cause}: upgrade every service, then run \`quorate upgrade finish\``);
}

/** Why a service takes no part in the cluster. */
export function describeOutdated(who: string, maxVersion: number, clusterVersion: number): string {
  return `${who} supports cluster versions up to ${maxVersion}, and the cluster is at ${clusterVersion}: upgrade it`;
}
