import { create } from "@bufbuild/protobuf";
import { ReadSchema } from "@quorate/api/internal/v1/control";
import type { Refusal } from "@quorate/api/v1/errors";
import { checkVersion } from "@quorate/state";
import { askLeader, refusalOf } from "./ask-leader.ts";
import type { PolledCaller } from "./authority.ts";
import type { Cluster } from "./cluster.ts";

const emptyRead = { case: "read", value: create(ReadSchema) } as const;

/**
 * Brings `cluster.version` up to date, since another authority may have finished the upgrade and served this caller
 * already. A quorum confirms the read, and the leader's notice of a new version comes before its answer.
 */
export async function confirmVersion(cluster: Cluster, caller: PolledCaller): Promise<Refusal | undefined> {
  const reply = await cluster.queue.run("reads", 1, caller, () => askLeader(cluster, emptyRead, caller));
  return reply.case === "results" ? undefined : refusalOf(reply);
}

/** Refuses a feature of cluster version 2. */
export async function checkUpgraded(
  cluster: Cluster,
  feature: string,
  caller: PolledCaller,
): Promise<Refusal | undefined> {
  if (cluster.version > 1) return undefined;
  return (await confirmVersion(cluster, caller)) ?? checkVersion(feature, 2, cluster.version);
}
