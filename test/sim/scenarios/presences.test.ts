import { expect, it } from "vitest";
import { hold } from "../load/sdk/callers.ts";
import { SdkClient } from "../load/sdk/client.ts";
import { play } from "./stage.ts";

const ttl = 4000;
const holderOf = (stage) => stage.state.grants.get("job")?.[0].lease.holder;

/** Clients that ask for the lease in this order, and keep it. */
async function lineUp({ world, load }, ...names) {
  const clients = names.map((name) => new SdkClient(world, name, "tenant", 0));
  for (const client of clients) {
    world.spawn(hold(load, client, "job", { ttl }, Number.POSITIVE_INFINITY));
    await world.sleep(100);
  }
  return clients;
}

it("frees a killed waiter's place at once, and a killed holder's lease only after its time", () =>
  play({ voters: 3 }, async (stage) => {
    const [holder, waiter] = await lineUp(stage, "holder", "waiter", "next");
    holder.crash();
    waiter.crash();
    await stage.eventually(() => stage.state.lines.get("job").length === 1, 400);
    await stage.world.sleep(3000);
    expect(holderOf(stage)).toBe("holder");
    await stage.eventually(() => holderOf(stage) === "next", 600);
  }));

it("spends one lease time in all on a holder and waiters that lose power", () =>
  play({ voters: 3 }, async (stage) => {
    const clients = await lineUp(stage, "holder", "a", "b", "c", "d", "next");
    for (const client of clients.slice(0, -1)) client.crash(true);
    await stage.eventually(() => holderOf(stage) === "next", ttl + 100);
  }));
