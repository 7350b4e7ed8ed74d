import type { Finding } from "@quorate/api/v1/findings";
import { sameAddress } from "@quorate/policy";
import { memberOf } from "@quorate/state";
import { finding } from "@quorate/state/findings";
import type { Cluster } from "./cluster.ts";

/** An authority leaves its cluster only once all of `--nodes` answer, which they do not after a restore on one node. */
const replacedAdvice =
  ", of a higher generation. If that has replaced this one, as after a restore, stop this one's nodes and restart this authority";

/** What is wrong with this authority's `--nodes`. */
export function examineSeeds(cluster: Cluster): Finding[] {
  const { members } = cluster.roster;
  const messages: string[] = [];
  const named = new Set<string>();
  for (const seed of cluster.seeds) {
    const identity = cluster.links.get(seed)?.notice?.profile?.identity;
    const answering =
      identity && memberOf(cluster.roster, identity.name)?.disk === identity.disk ? identity.name : undefined;
    const name = answering ?? members.find(({ address }) => sameAddress(address, seed))?.name;
    if (name) named.add(name);
    if (identity?.clusterId && identity.clusterId !== cluster.id) {
      const remedy = identity.generation > cluster.generation ? replacedAdvice : "";
      messages.push(`${seed}, in this authority's --nodes, belongs to another cluster${remedy}`);
    }
  }
  if (named.size < Math.min(2, members.length)) {
    const count = named.size === 0 ? "no current member" : "only one current member";
    messages.push(`this authority's --nodes names ${count}: list more, or after a restart it may not find the cluster`);
  }
  const addresses = members.flatMap(({ address, voter }) => (voter ? address : []));
  return messages.map((message) => finding("seeds", message, `quorate serve authority --nodes ${addresses.join(",")}`));
}
