// Five workers count through 256 partitions, while workers and leaders are killed, paused and added.
// Run it with `node examples/counting/run.mjs` after `pnpm build`. The application is worker.mjs.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { join } from "node:path";
import { dir, own, startCluster, startNode, until } from "../cluster.mjs";
import { Inbox } from "./inbox.mjs";

const partitions = 256;
const { nodes, membership, ownership, leader, env } = await startCluster();
const inbox = new Inbox(join(dir, "inbox"), partitions);
const writing = setInterval(() => inbox.append(), 250);
const workers = {};
const failures = {};
let owners = [];

function start(name) {
  workers[name] = own(fork(new URL("worker.mjs", import.meta.url), [name, inbox.path], { env }))
    .on("exit", (status) => assert(!status, `${name} failed`))
    .on("message", (message) => {
      if (message.failure) failures[message.failure] = (failures[message.failure] ?? 0) + 1;
      else inbox.accepted(name, message);
    });
}

const tallyOf = ({ checkpoint }) => (checkpoint ? JSON.parse(Buffer.from(checkpoint)) : { count: 0, sum: 0 });

/** Waits until just these workers share the partitions evenly, and each partition has had new items counted. */
async function settle(names) {
  inbox.append();
  const { counts } = inbox;
  const isEven = ({ owned }) => Math.abs(owned - partitions / names.length) < 1;
  const isDone = (each) => each.owner === each.assignee && tallyOf(each).count >= counts[each.number];
  let group;
  await until(async () => (await ownership.listGroups({})).groups.length > 0);
  await until(async () => {
    group = await ownership.getGroup({ group: "numbers" });
    const present = group.workers.map(({ name }) => name);
    return `${present}` === `${names}` && group.workers.every(isEven) && group.partitions.every(isDone);
  });
  return group;
}

async function step(title, names, fault) {
  await fault();
  const group = await settle(names.split(" "));
  const moved = group.partitions.filter(({ number, owner }) => owner !== owners[number]).length;
  owners = group.partitions.map(({ owner }) => owner);
  const shares = group.workers.map(({ name, owned }) => `${name}:${owned}`).join(" ");
  console.log(`${title.padEnd(46)} ${String(moved).padStart(3)} moved   ${shares}`);
}

await step("Started five workers", "w1 w2 w3 w4 w5", () => ["w1", "w2", "w3", "w4", "w5"].forEach(start));
await step("Killed w1", "w2 w3 w4 w5", () => workers.w1.kill("SIGKILL"));
await step("Added w6", "w2 w3 w4 w5 w6", () => start("w6"));
const first = await leader();
await step(`Killed the leader, ${first}`, "w2 w3 w4 w5 w6", () => nodes[first].child.kill("SIGKILL"));
await step(`Added n4 in place of ${first}, and made it lead`, "w2 w3 w4 w5 w6", async () => {
  nodes.n4 = await startNode("n4");
  await membership.replaceMember({ oldName: first, newName: "n4", address: nodes.n4.address });
  await membership.transferLeadership({ name: "n4" });
});
await step("Paused w2", "w3 w4 w5 w6", () => workers.w2.kill("SIGSTOP"));
await step("Woke w2, which has yet to learn of that", "w2 w3 w4 w5 w6", () => workers.w2.kill("SIGCONT"));
const second = await leader();
await step(`Paused the leader, ${second}, and added w7`, "w2 w3 w4 w5 w6 w7", () => {
  nodes[second].child.kill("SIGSTOP");
  start("w7");
});
await step(`Woke ${second}, and stopped w3 cleanly`, "w2 w4 w5 w6 w7", () => {
  nodes[second].child.kill("SIGCONT");
  workers.w3.kill("SIGTERM");
});
const third = await leader();
await step(`Killed w4 and the leader, ${third}; restarted w4`, "w2 w4 w5 w6 w7", () => {
  for (const child of [workers.w4, nodes[third].child]) child.kill("SIGKILL");
  start("w4");
});

clearInterval(writing);
inbox.verify((await settle(["w2", "w4", "w5", "w6", "w7"])).partitions.map(tallyOf));
for (const [reason, times] of Object.entries(failures)) console.log(`The workers got over ${times} x ${reason}`);
console.log(`All ${inbox.counts.reduce((sum, count) => sum + count)} items were counted once`);
process.exit(0);
