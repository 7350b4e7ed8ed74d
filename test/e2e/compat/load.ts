import { setTimeout as sleep } from "node:timers/promises";
import type { Client, HeldLease } from "@quorate/client";
import { eventually } from "../harness/index.ts";

/** An application that holds the lease `job` and writes for as long as it has it. The first failure ends it. */
export async function startLoad(client: Client) {
  const acknowledged = [];
  const failures = [];
  let stopping = false;

  async function write(writer: number, { signal }: HeldLease): Promise<void> {
    for (let count = 0; !stopping && !signal.aborted; count++) {
      // A call with an idempotency key travels alone, and the others share a stream.
      const request = { key: `${writer}/${count}`, home: "n1", idempotencyKey: writer === 0 ? `key ${count}` : "" };
      const { ownership, created } = await client.ownership.assignKey(request);
      if (!created) throw new Error(`${request.key} was assigned twice`);
      acknowledged.push(ownership);
      // Leaves some CPU for the processes that are starting.
      await sleep(20);
    }
  }

  let lease: HeldLease | undefined;
  const ended = client
    .withLease("job", { ttl: 10_000 }, (held) => {
      lease = held;
      return Promise.all([0, 1, 2].map((writer) => write(writer, held)));
    })
    .catch((error) => failures.push(error));

  async function until(what: string, reached: () => boolean): Promise<void> {
    await eventually(() => failures.length > 0 || reached(), { what });
    if (failures.length > 0) throw failures[0];
  }

  await until("the lease", () => lease !== undefined);
  return {
    epoch: lease.epoch,
    untilMoreWrites() {
      const wanted = acknowledged.length + 10;
      return until("more writes", () => acknowledged.length >= wanted);
    },
    untilRenewed() {
      const expiry = () => performance.now() + lease.remaining();
      const before = expiry();
      return until("a renewal", () => expiry() > before + 1000);
    },
    async stop() {
      stopping = true;
      await ended;
      return { acknowledged, failures };
    },
  };
}
