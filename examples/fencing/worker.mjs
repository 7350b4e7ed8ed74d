// A worker takes turns with the others at writing to the store. Each write carries the lease's epoch.
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "quorate";

const holder = process.argv[2];
const client = createClient({ urls: [process.env.QUORATE_URL], token: process.env.QUORATE_TOKEN });

let stall = false;
process.on("message", () => {
  stall = true;
});
process.on("disconnect", () => process.exit());

async function takeTurn({ epoch, signal }) {
  for (let writes = 0; writes < 10 && !signal.aborted; writes++) {
    // The worst moment for a long garbage collection: the lease has been checked, and the write is not yet sent.
    if (stall) await freeze(epoch);
    process.send({ kind: "write", holder, epoch });
    await sleep(30);
  }
}

async function freeze(epoch) {
  stall = false;
  await new Promise((sent) => process.send({ kind: "frozen", epoch }, sent));
  process.kill(process.pid, "SIGSTOP");
}

for (;;) {
  await client.withLease("ledger", { ttl: 2000, holder }, takeTurn).catch((error) => {
    if (error.reason !== "LEASE_LOST") throw error;
  });
}
