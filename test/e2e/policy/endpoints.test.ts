import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { releasedCluster, upgrade } from "../compat/support.ts";
import { eventually, sharedCluster } from "../harness/vitest.ts";

const shared = sharedCluster({ nodes: 1, audit: false, proxies: true, policy: { targetVoters: 1 } });

function joinWithToken(cluster, request) {
  const token = readFileSync(join(cluster.local.credentials, "node/join.token"), "utf8").trim();
  return cluster.local.connect(cluster.urls, token).membership.join({ diskId: "d".repeat(32), ...request });
}

/** What status shows, and what clients learn. */
async function published(cluster) {
  const { members } = await cluster.status();
  const { controlEndpoints } = await cluster.client.membership.getCaller({});
  return [members.map(({ controlEndpoint }) => controlEndpoint).filter(Boolean), controlEndpoints];
}

async function startJoiner(cluster, name, url) {
  const node = await cluster.startNode(name, { join: true, args: ["--control-endpoint", url] });
  await eventually(() => node.logs.some((line) => line.includes("joined the cluster")));
}

test("the join token publishes no endpoint, and a real node publishes its own, even if it was cut off", async () => {
  const cluster = shared();
  const [own, real] = [`http://${await cluster.ports.take()}`, cluster.url];
  const { address, diskId } = await cluster.member("n1");
  const blank = await cluster.startNode("blank");
  await joinWithToken(cluster, { name: "made-up", address: await cluster.ports.take(), controlEndpoint: real });
  await joinWithToken(cluster, { name: "n1", address, diskId, controlEndpoint: own });
  await joinWithToken(cluster, { name: "blank", address: blank.address, controlEndpoint: `${own}/blank` });
  expect(await published(cluster)).toEqual([[], []]);

  cluster.network.isolate("n2");
  await startJoiner(cluster, "n2", real);
  expect(await published(cluster)).toEqual([[], []]);
  cluster.network.heal();
  await eventually(async () => expect(await published(cluster)).toEqual([[real], [real]]));

  await cluster.client.membership.updateMember({ name: "made-up", controlEndpoint: own });
  await eventually(async () => expect((await published(cluster))[1]).toEqual([own, real]));
});

test("an upgraded authority withholds the endpoint of a made-up member that the release admitted", async () => {
  const cluster = await releasedCluster({ nodes: 1, audit: false, policy: { targetVoters: 1 } });
  const [address, own] = [await cluster.ports.take(), `http://${await cluster.ports.take()}`];
  await joinWithToken(cluster, { name: "made-up", address, controlEndpoint: own });
  expect((await published(cluster))[0]).toEqual([own]);

  await upgrade(cluster.authority);
  await startJoiner(cluster, "n2", cluster.url);
  await eventually(async () => expect(await published(cluster)).toEqual([[cluster.url], [cluster.url]]));
});
