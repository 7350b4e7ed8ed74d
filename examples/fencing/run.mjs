// Three workers share a lease and write to a store that rejects stale epochs, while leaders and a holder fail.
// Run it with `node examples/fencing/run.mjs` after `pnpm build`.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { EventKind } from "quorate";
import { own, startCluster, startNode, until } from "../cluster.mjs";

/** The guarded resource. Its whole defence is one comparison. */
const store = {
  highest: 0n,
  accepted: [],
  rejected: [],
  write(entry) {
    if (entry.epoch < this.highest) return void this.rejected.push(entry);
    this.highest = entry.epoch;
    this.accepted.push(entry);
  },
};

async function step(title, fault) {
  await fault();
  const before = store.highest;
  await until(() => store.highest > before);
  console.log(`${title}: the workers go on, at epoch ${store.highest}`);
}

const { nodes, membership, ownership, leader, env } = await startCluster();
for (const name of ["n4", "n5"]) nodes[name] = await startNode(name);

const events = [];
let watching = false;
(async () => {
  for await (const response of ownership.watch({ prefix: "ledger" })) {
    watching = true;
    events.push(...response.events);
  }
})();
await until(() => watching);

let frozenEpoch;
const workers = ["worker-1", "worker-2", "worker-3"].map((name) =>
  own(fork(new URL("worker.mjs", import.meta.url), [name], { env, serialization: "advanced" }))
    .on("exit", () => assert.fail(`${name} exited`))
    .on("message", (message) => {
      if (message.kind === "write") store.write(message);
      else frozenEpoch = message.epoch;
    }),
);

const replace = (oldName, newName) => membership.replaceMember({ oldName, newName, address: nodes[newName].address });

await step("Three voters and three workers", () => {});
const first = await leader();
await step(`Killed the leader, ${first}`, () => nodes[first].child.kill("SIGKILL"));
await step(`Replaced ${first} with n4`, () => replace(first, "n4"));
const second = await leader();
await step(`Paused the leader, ${second}`, async () => {
  nodes[second].child.kill("SIGSTOP");
  await until(async () => (await leader()) !== second);
});
await step(`Woke ${second}`, () => nodes[second].child.kill("SIGCONT"));
const third = await leader();
await step(`Replaced the leader, ${third}, with n5`, () => replace(third, "n5"));
await step("Paused worker-1 past its lease", async () => {
  workers[0].send("stall");
  await until(() => frozenEpoch && store.highest > frozenEpoch);
});
await step("Woke worker-1", async () => {
  workers[0].kill("SIGCONT");
  await until(() => store.rejected.some(({ epoch }) => epoch === frozenEpoch));
  console.log(`The store rejected worker-1's write at epoch ${frozenEpoch}`);
});

// Nothing else in this cluster draws epochs, so the grants must be 1, 2, 3..., each followed by its own ending.
const written = [...store.accepted];
await until(() => events.at(-1).lease.epoch >= written.at(-1).epoch);
for (const [index, { kind, lease, revision }] of events.entries()) {
  assert.equal(lease.epoch, BigInt(Math.floor(index / 2) + 1));
  assert.equal(kind === EventKind.ACQUIRED, index % 2 === 0);
  assert(index === 0 || revision > events[index - 1].revision);
}
for (const { holder, epoch } of written) assert.equal(holder, events[2 * (Number(epoch) - 1)].lease.holder);
console.log(`All ${written.length} accepted writes came from the holder of their epoch, in order`);
console.log(`The watcher saw all ${events.length} changes once, in order`);
process.exit(0);
