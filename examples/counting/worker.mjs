// The whole application. Each partition is a growing file of numbers, one to a line, which its owner counts and adds up.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "quorate";

const [member, inbox] = process.argv.slice(2);
const client = createClient({ urls: [process.env.QUORATE_URL], token: process.env.QUORATE_TOKEN });

async function tally({ partition, signal, checkpoint, save }) {
  let { count, sum } = checkpoint ? JSON.parse(Buffer.from(checkpoint)) : { count: 0, sum: 0 };
  for (;;) {
    const items = readFileSync(`${inbox}/${partition}`, "utf8").split("\n").slice(count, -1);
    if (items.length > 0) {
      count += items.length;
      for (const item of items) sum += Number(item);
      // The place and the result are one write, which the cluster refuses once the partition has passed on.
      await save(JSON.stringify({ count, sum }));
      process.send({ partition, from: count - items.length, to: count });
    }
    await sleep(250, undefined, { signal });
  }
}

const leave = new AbortController();
for (const event of ["SIGTERM", "disconnect"]) process.on(event, () => leave.abort());
const onError = (error) => process.send({ failure: error.reason ?? error.stack });

await client.group("numbers", { partitions: 256, ttl: 3000, member, signal: leave.signal, onError }).run(tally);
process.exit();
