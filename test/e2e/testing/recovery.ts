import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { VerifyChainResponse } from "@quorate/api/v1/audit";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health } from "@quorate/api/v1/roster";
import { expect } from "vitest";
import { type Cluster, eventually, type ServiceProcess } from "../harness/index.ts";

export function peersOf(nodes: ServiceProcess[], nonVoters: string[] = []): string {
  const entries = nodes.map(({ name, address }) => ({ id: name, address, non_voter: nonVoters.includes(name) }));
  return JSON.stringify(entries);
}

export function raftFile(node: ServiceProcess, name: string): string {
  return join(node.dataDir, "raft", name);
}

export function placePeers(node: ServiceProcess, text: string | Buffer): void {
  mkdirSync(join(node.dataDir, "raft"), { recursive: true });
  writeFileSync(raftFile(node, "peers.json"), text);
}

/** Gives these stopped nodes the same file, starts them together, and waits for the new generation. */
export async function recover(
  cluster: Cluster,
  nodes: ServiceProcess[],
  nonVoters: string[] = [],
): Promise<GetStatusResponse> {
  for (const node of nodes) placePeers(node, peersOf(nodes, nonVoters));
  await Promise.all(nodes.map((node) => node.start()));
  return recovered(cluster, nodes);
}

/** Wipes the node, restores the file `backup` of the cluster's directory into it alone, and starts it. */
export async function restore(cluster: Cluster, node: ServiceProcess, ...flags: string[]): Promise<void> {
  const peers = join(cluster.dir, "peers.json");
  writeFileSync(peers, peersOf([node]));
  await node.wipe();
  const place = ["--data-dir", node.dataDir, "--name", node.name, "--peers", peers];
  expect((await cluster.cli("restore", join(cluster.dir, "backup"), ...place, ...flags)).status).toBe(0);
  await node.start();
}

export function recovered(cluster: Cluster, nodes: ServiceProcess[]): Promise<GetStatusResponse> {
  const healthy = async (): Promise<GetStatusResponse | false> => {
    const status = await cluster.status();
    const well = status.members.filter(({ health }) => health === Health.HEALTHY).map(({ name }) => name);
    return status.generation > 1n && nodes.every(({ name }) => well.includes(name)) && status;
  };
  return eventually(healthy, { what: "the new generation" });
}

/** Has the authority and the sink start from other addresses. */
export async function repoint(cluster: Cluster, nodes: ServiceProcess[]): Promise<void> {
  const restarts = [cluster.authority, cluster.sink].map((service) => {
    const { args } = service.spec;
    args[args.indexOf("--nodes") + 1] = nodes.map(({ address }) => address).join();
    return service.restart();
  });
  await Promise.all(restarts);
}

export async function expectAuditIntact(cluster: Cluster, recoveries = 1): Promise<VerifyChainResponse> {
  const verdict = await eventually(async () => {
    const answer = await cluster.client.audit.verifyChain({});
    return answer.compared && answer.recoveries.length >= recoveries && answer;
  });
  expect([verdict.problem, verdict.intact, verdict.recoveries.length]).toEqual(["", true, recoveries]);
  return verdict;
}

export async function assign(cluster: Cluster, keys: string[], home = "n1"): Promise<void> {
  for (const key of keys) await cluster.client.ownership.assignKey({ key, home });
}

export async function keysOf(cluster: Cluster): Promise<string[]> {
  const keys: string[] = [];
  let pageToken = "";
  do {
    const page = await cluster.client.ownership.listKeys({ pageToken });
    keys.push(...page.ownerships.map(({ key }) => key));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return keys;
}

/** Waits until every member has the leader's whole log. */
export async function settle(cluster: Cluster): Promise<void> {
  await eventually(async () => (await cluster.status()).members.every(({ lag }) => lag === 0n));
}

export function logged(node: ServiceProcess, pattern: RegExp): Promise<string> {
  return eventually(() => node.logs.find((line) => pattern.test(line)) ?? false, { what: `${pattern} in the log` });
}
