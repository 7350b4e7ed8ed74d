import { create } from "@bufbuild/protobuf";
import type { Profile } from "@quorate/api/internal/v1/peer";
import { RosterSchema, type Succession, SuccessionSchema } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { BootstrapRequest } from "@quorate/api/v1/membership";
import { clusterVersionOf, defaultPolicy, generationAfter, newestClusterVersion, refuse } from "@quorate/state";
import { checkPolicyVersion, describeDifference, mergePolicy } from "./settings.ts";
import type { Step } from "./step.ts";

/** A cluster that the authority or the sink knows of, though no node belongs to it. */
export interface Predecessor {
  readonly clusterId: string;
  readonly generation: bigint;
  /** 0 if its policy is not known. */
  readonly maxLeaseMs: number;
}

export type Founding = { readonly address: string; readonly name: string; readonly step: Step };

/**
 * Who founds the cluster, given what answered at each of the authority's nodes. Undefined if there
 * is a cluster already. A silent node might belong to one, so all must answer before one is founded.
 */
export function reviewBootstrap(
  nodes: ReadonlyMap<string, Profile | undefined>,
  request: BootstrapRequest,
): Founding | Refusal | undefined {
  const answered = [...nodes].flatMap(([address, profile]) =>
    profile?.identity ? [{ address, advertised: profile.address, ...profile.identity }] : [],
  );
  const members = answered.filter((node) => node.clusterId !== "");
  const stranger = members.find((node) => node.clusterId !== members[0]?.clusterId);
  if (stranger) {
    const message = `${members[0]?.name} and ${stranger.name} belong to different clusters: list one cluster's nodes in --nodes`;
    return refuse("DUPLICATE_CLUSTER", message);
  }
  if (members.length > 0 || answered.some((node) => node.recovery)) return undefined;
  const silent = [...nodes.keys()].filter((address) => !nodes.get(address));
  const [founder] = answered.sort((a, b) => (a.name < b.name ? -1 : 1));
  if (silent.length > 0 || !founder) {
    return refuse(
      "NODE_UNREACHABLE",
      `no answer from ${silent.join(", ")}: every node in --nodes must be up to bootstrap`,
    );
  }
  const { address, name, disk, advertised } = founder;
  if (answered.some((node) => node.name === name && node.disk !== disk)) {
    return refuse("DUPLICATE_MEMBER", `two nodes are called ${name}: give each its own --name`);
  }
  if (request.expectedVersion) return refuse("STALE_ROSTER", "there is no roster yet, so its version is 0");
  const profile = nodes.get(address) as Profile;
  const { zone, controlEndpoint } = profile;
  // An older founder gives no highest version, which leaves the roster at version 1.
  const clusterVersion = Math.min(profile.maxClusterVersion, newestClusterVersion);
  const tooNew = checkPolicyVersion(request.policy, clusterVersionOf({ clusterVersion }));
  if (tooNew) return tooNew;
  const policy = mergePolicy(defaultPolicy, request.policy);
  const member = { name, disk, address: advertised, zone, controlEndpoint, voter: true };
  const roster = create(RosterSchema, { policy, members: [member], clusterVersion });
  return { address, name, step: { roster, detail: describeDifference(defaultPolicy, policy) } };
}

/** Whether a cluster may be founded where there may have been one. Undefined if it starts from nothing. */
export function reviewSuccession(
  { step }: Founding,
  request: BootstrapRequest,
  predecessor: Predecessor | undefined,
  wallMs: number,
): Succession | Refusal | undefined {
  if (request.newCluster) {
    const { generation = 1n, maxLeaseMs = 0 } = predecessor ?? {};
    const succession = { generation: generationAfter(generation, wallMs), maxLeaseMs: BigInt(Math.ceil(maxLeaseMs)) };
    if (step.roster && step.roster.clusterVersion > 1) return create(SuccessionSchema, succession);
    return refuse("UPGRADE_NEEDED", "--new-cluster needs cluster version 2: upgrade the nodes");
  }
  if (!predecessor) return undefined;
  const cause = `cluster ${predecessor.clusterId} ran here, and every node is now blank`;
  const remedy = "bring its disks back, or `quorate restore` a backup; to start empty, bootstrap with --new-cluster";
  return refuse("CLUSTER_LOST", `${cause}: ${remedy}`);
}
