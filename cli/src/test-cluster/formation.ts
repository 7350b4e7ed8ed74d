import { type Client, type GetStatusResponse, Health, Role } from "@quorate/client";
import { eventually } from "../local/eventually.ts";
import type { ServiceProcess } from "../local/service-process.ts";

// A machine that runs many test files at once can be very slow.
const patience = { timeoutMs: 60_000, intervalMs: 20 };

/** Founds a cluster on blank nodes, and waits until all of them vote. */
export async function form(client: Client, nodes: ServiceProcess[]): Promise<void> {
  const { membership } = client;
  const bootstrap = () => membership.bootstrap({ policy: { targetVoters: nodes.length } });
  await eventually(bootstrap, { ...patience, what: "the bootstrap" });
  for (const { name, address } of nodes.slice(1)) {
    await eventually(() => membership.addMember({ name, address }), { ...patience, what: `${name} to be added` });
  }
  await awaitStatus(client, "every node to vote", isWhole);
}

/** Kills the leader, and brings it back. */
export async function failOver(client: Client, nodes: ServiceProcess[], signal: AbortSignal): Promise<void> {
  const before = await awaitStatus(client, "a leader", () => true, signal);
  const leader = nodes.find(({ name }) => name === before.leader);
  if (!leader) throw new Error(`the leader, ${before.leader}, is not a node that startCluster started`);
  const elected = ({ term }: GetStatusResponse): boolean => term > before.term;

  await leader.kill();
  const othersHaveQuorum = before.members.filter(({ role }) => role === Role.VOTER).length >= 3;
  if (othersHaveQuorum) await awaitStatus(client, "another leader", elected, signal);
  signal.throwIfAborted();
  await leader.start();
  await awaitStatus(client, `${leader.name} to come back`, (status) => elected(status) && isHealthy(status), signal);
}

function isHealthy({ members, transition }: GetStatusResponse): boolean {
  return !transition && members.every(({ health }) => health === Health.HEALTHY);
}

function isWhole(status: GetStatusResponse): boolean {
  return isHealthy(status) && status.members.every(({ role }) => role === Role.VOTER);
}

function awaitStatus(
  client: Client,
  what: string,
  holds: (status: GetStatusResponse) => boolean,
  signal?: AbortSignal,
): Promise<GetStatusResponse> {
  const confirmed = async (): Promise<GetStatusResponse | false> => {
    const status = await client.membership.getStatus({});
    return !status.stale && holds(status) && status;
  };
  return eventually(confirmed, { ...patience, what, signal });
}
