import { pathToFileURL } from "node:url";
import { Health } from "@quorate/api/v1/roster";
import { runCommand } from "@quorate/cli/local";
import { buildRelease } from "../../released/build.ts";
import {
  bundlePath,
  type Cluster,
  type ClusterOptions,
  eventually,
  type ServiceProcess,
  testCluster,
} from "../harness/vitest.ts";

export const release = buildRelease();
export const releasedSdk = await import(pathToFileURL(release.sdk).href);

/** Its services run the released build. Commands, and services that are defined later, run the one under test. */
export async function releasedCluster(options: ClusterOptions, start = testCluster): Promise<Cluster> {
  const cluster = await start({ ...options, program: release.program });
  cluster.local.options.program = bundlePath();
  return cluster;
}

/** Runs the released CLI as admin. */
export function releasedCli(cluster: Cluster, ...args: string[]) {
  return runCommand(release.program, args, { env: { QUORATE_URL: cluster.urls.join(), QUORATE_TOKEN: cluster.token } });
}

export function upgrade(service: ServiceProcess): Promise<ServiceProcess> {
  service.spec.program = bundlePath();
  return service.restart();
}

export function downgrade(service: ServiceProcess): Promise<ServiceProcess> {
  service.spec.program = release.program;
  return service.restart();
}

export async function upgradeAll(cluster: Cluster): Promise<void> {
  await Promise.all(cluster.local.processes.filter(({ running }) => running).map(upgrade));
}

/** Waits until every member is healthy, and gives the status. */
export function untilHealthy(cluster: Cluster) {
  const healthy = async () => {
    const status = await cluster.status();
    return status.members.every(({ health }) => health === Health.HEALTHY) && status;
  };
  return eventually(healthy, { what: "every member to be healthy" });
}

/** Waits until the leader has noticed every upgrade, and finishes. */
export async function finish(cluster: Cluster): Promise<void> {
  await eventually(async () => (await cluster.status()).upgradePending, { what: "the upgrade to be pending" });
  await cluster.client.membership.finishUpgrade({});
}
