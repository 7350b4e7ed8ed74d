import { create } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import { WatchRequestSchema } from "@quorate/api/v1/ownership";
import { expect, it } from "vitest";
import { play } from "./stage.ts";

/** Watches at the first authority, and notes each page's actor in `order`. */
function watch({ world }, request = {}, actor = "watcher", order = []) {
  const [gateway] = world.gateways;
  const seen = { revisions: [], revision: undefined, ending: undefined };
  const follow = async () => {
    const pages = gateway.authority.watch(create(WatchRequestSchema, request), world.caller(gateway, actor, 0));
    for await (const { value, refusal } of pages) {
      if (refusal) seen.ending = Reason[refusal.reason];
      else seen.revision = value.revision;
      if (value?.events.length > 0) order.push(actor);
      seen.revisions.push(...(value?.events ?? []).map(({ revision }) => Number(revision)));
    }
  };
  world.spawn(follow());
  return seen;
}

const range = (after, last) => Array.from({ length: last - after }, (_, at) => after + at + 1);

it("gives every event once to watchers that start before the feed, with it and after it", () =>
  play({ voters: 3 }, async (stage) => {
    for (let batch = 0; batch < 3; batch++) await stage.write(900);
    const starts = [2700, 0, 0, 1, 1300, 2699];
    const watchers = starts.map((start) => watch(stage, { afterRevision: BigInt(start) }));
    await stage.write(900);
    await stage.run("transfer");
    watchers.push(watch(stage));
    await stage.eventually(() => watchers.at(-1).revision !== undefined);
    await stage.write(900);
    await stage.eventually(() => watchers.every(({ revision }) => revision === 4500n));
    expect(watchers.map(({ revisions }) => revisions)).toEqual([...starts, 3600].map((start) => range(start, 4500)));
  }));

it("serves an actor with one watch without waiting for another's hundreds", () =>
  play({ voters: 1 }, async (stage) => {
    const order = [];
    const actors = [...Array(300).fill("greedy"), "modest"];
    const watchers = actors.map((actor) => watch(stage, {}, actor, order));
    await stage.eventually(() => watchers.every(({ revision }) => revision !== undefined));
    await stage.write();
    await stage.eventually(() => order.length === actors.length);
    expect(order.indexOf("modest")).toBe(1);
  }));

it("moves a watch's revision on while only other prefixes change", () =>
  play({ voters: 1 }, async (stage) => {
    const seen = watch(stage, { prefix: "quiet/" });
    await stage.eventually(() => seen.revision === 0n);
    await stage.write(5);
    await stage.eventually(() => seen.revision === 5n, 5000);
    expect(seen.revisions).toEqual([]);
  }));

it("keeps a watch through an election, and ends it when the authority can reach only a deposed leader", () =>
  play({ voters: 3 }, async (stage) => {
    const seen = watch(stage);
    await stage.eventually(() => seen.revision !== undefined);
    stage.separate(["n1"], ["n2", "n3"]);
    await stage.world.sleep(6000);
    expect(seen.ending).toBeUndefined();

    stage.world.network.heal();
    await stage.world.sleep(2000);
    const { leader, world } = stage;
    const others = world.hosts.filter(({ name }) => name !== leader).map(({ address }) => address);
    world.network.separate([stage.host(leader).address, world.gateways[0].place], others);
    await stage.eventually(() => seen.ending === "NO_LEADER", 4000);
  }));
