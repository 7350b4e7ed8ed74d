import { Health, Promotion, Role } from "@quorate/api/v1/roster";
import { eventually, PortBlock, type ServiceProcess, SpanCollector } from "@quorate/cli/local";
import { Cluster, type ClusterOptions } from "./cluster.ts";

const defaultTargetVoters = 5;

/** Starts the processes and, unless told otherwise, forms a cluster in which every member is healthy. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const cluster = new Cluster(options, await PortBlock.reserve(), await SpanCollector.start());
  try {
    await cluster.local.init();
    const nodes = await define(cluster);
    await Promise.all(cluster.local.processes.map((each) => each.start()));
    if (options.bootstrap !== false) await form(cluster, nodes);
    return cluster;
  } catch (cause) {
    await cluster.close();
    throw new Error(`the cluster did not form: ${(cause as Error).message}\n${cluster.logs()}`, { cause });
  }
}

async function define(cluster: Cluster): Promise<ServiceProcess[]> {
  const { options, local, ports } = cluster;
  for (let count = options.authorities ?? 1; count > 0; count--) cluster.urls.push(`http://${await ports.take()}`);

  const nodes: ServiceProcess[] = [];
  for (let index = 0; index < (options.nodes ?? 3); index++) {
    nodes.push(await cluster.defineNode(`n${index + 1}`, { zone: options.zones?.[index], join: options.join }));
  }
  const addresses = nodes.map((node) => node.address);
  const audit = options.audit === false ? undefined : await ports.take();
  if (audit) cluster.adopt(local.defineSink(audit, addresses, { args: options.auditArgs }));
  for (const [index, url] of cluster.urls.entries()) {
    const name = index === 0 ? "authority" : `authority${index + 1}`;
    cluster.adopt(local.defineAuthority(name, new URL(url).host, addresses, audit, { args: options.authorityArgs }));
  }
  return nodes;
}

async function form(cluster: Cluster, nodes: ServiceProcess[]): Promise<void> {
  const { policy = {}, join, zones } = cluster.options;
  const { membership } = cluster.client;
  const target = policy.promotion === Promotion.MANUAL ? 0 : (policy.targetVoters ?? defaultTargetVoters);
  const voters = cluster.options.voters ?? Math.min(nodes.length, target || nodes.length);

  await eventually(() => membership.bootstrap({ policy }), { what: "bootstrap" });
  if (join) {
    await eventually(async () => (await cluster.status()).members.length === nodes.length, { what: "the joins" });
  } else {
    for (const [index, { name, address }] of nodes.entries()) {
      if (index === 0) continue;
      await membership.addMember({
        name,
        address,
        zone: zones?.[index] ?? "",
        hold: index >= voters && voters < target,
      });
      // One at a time, so that the voters are always the first of the nodes.
      if (index < voters) await eventually(async () => (await cluster.voters()).includes(name) || promote(name));
    }
  }
  async function promote(name: string): Promise<false> {
    if ((await cluster.voters()).length >= target) await membership.promoteMember({ name });
    return false;
  }
  if (join && voters > target) for (const { name } of nodes.slice(1, voters)) await promote(name);

  const formed = async (): Promise<boolean> => {
    const { members, transition } = await cluster.status();
    const voting = members.filter(({ role }) => role === Role.VOTER).length;
    return !transition && voting >= voters && members.every(({ health }) => health === Health.HEALTHY);
  };
  await eventually(formed, { what: `${voters} healthy voters` });
}
