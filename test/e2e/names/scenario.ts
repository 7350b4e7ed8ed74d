// Runs in namespaces of its own, where every port is free. It prints a line for each step that holds.
import assert from "node:assert/strict";
import dns from "node:dns";
import { readFileSync } from "node:fs";
import { Health } from "@quorate/api/v1/roster";
import { SpanCollector } from "@quorate/cli/local";
import { clock, isolateLookups } from "@quorate/runtime";
import { Cluster, eventually, PortBlock, type ServiceProcess } from "../harness/index.ts";
import { bringUpLoopback, takeOverNames } from "./name-server.ts";

const nodes = ["localhost:7001", "localhost:7002", "moving:7003"];
const silent = (count: number, stem: string) => Array.from({ length: count }, (_, index) => `${stem}${index}:7000`);

async function run(cluster: Cluster): Promise<void> {
  const { local } = cluster;
  const names = await takeOverNames(cluster.dir);
  const untilHealthy = (name: string) => eventually(async () => (await cluster.member(name)).health === Health.HEALTHY);
  const start = (service: ServiceProcess) => cluster.adopt(service).start();
  const args = ["--election-timeout", "500ms", "--heartbeat", "50ms"];

  names.addresses.set("moving.quorate.test", [127, 0, 0, 3]);
  await local.init();
  cluster.urls.push("http://127.0.0.1:7400");
  const [n1, n2, n3, authority] = await Promise.all([
    start(local.defineNode("n1", nodes[0], { args })),
    start(local.defineNode("n2", nodes[1], { args })),
    start(local.defineNode("n3", nodes[2], { args, listen: "127.0.0.3:7003" })),
    start(local.defineAuthority("authority", "127.0.0.1:7400", nodes)),
  ]);
  const { membership, audit } = cluster.client;
  await eventually(() => membership.bootstrap({}));
  for (const { name, address } of [n2, n3]) await membership.addMember({ name, address });
  await eventually(async () => (await cluster.voters()).length === 3);

  for (const [index, address] of silent(4, "learner").entries()) {
    await membership.addMember({ name: `learner${index}`, address });
  }
  await eventually(() => names.asked.has("learner1.quorate.test"));
  await n2.kill();
  await eventually(async () => (await cluster.member("n2")).health === Health.UNREACHABLE);
  await n2.start();
  await untilHealthy("n2");
  console.log("a voter at localhost counts again");

  await n3.kill();
  await eventually(async () => (await cluster.member("n3")).health === Health.UNREACHABLE);
  const moved = await start(local.defineNode("n3", nodes[2], { args, listen: "[::1]:7003" }));
  names.addresses.set("moving.quorate.test", [...Array(15).fill(0), 1]);
  await untilHealthy("n3");
  console.log("a voter is found where its name now points");

  await authority.kill();
  const services = await Promise.all([
    start(local.defineAuthority("authority", "127.0.0.1:7400", [...silent(64, "seed"), ...nodes], "localhost:7402")),
    start(local.defineSink("127.0.0.1:7402", [...silent(2, "source"), ...nodes])),
  ]);
  await eventually(async () => (await audit.listRecords({})).records.some(({ target }) => target === "learner3"));
  await eventually(() => names.asked.has("seed63.quorate.test") && names.asked.has("source1.quorate.test"));
  console.log("an authority and a sink find the nodes");

  const running = [n1, n2, moved, ...services];
  const children = running.flatMap(({ pid }) => read(`/proc/${pid}/task/${pid}/children`).split(" ").filter(Boolean));
  assert.notDeepEqual(children, []);
  for (const exit of await Promise.all(running.map((service) => service.stop()))) {
    assert.deepEqual(exit, { status: 0, signal: null });
  }
  await eventually(() => children.every((pid) => read(`/proc/${pid}/cmdline`) === ""));
  console.log("every service stops, and leaves no process");

  const restore = isolateLookups({ clock, log: console });
  for (let index = 0; index < 300; index++) dns.lookup(`stuck${index}`, () => {});
  assert.equal(await new Promise((resolve) => dns.lookup("localhost", (_, address) => resolve(address))), "127.0.0.1");
  restore();
  console.log("a name resolves behind 300 that are stuck");
}

function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

bringUpLoopback();
const cluster = new Cluster({}, await PortBlock.reserve(), await SpanCollector.start());
try {
  await run(cluster);
} catch (error) {
  console.error(cluster.logs(40));
  throw error;
} finally {
  await cluster.close();
}
