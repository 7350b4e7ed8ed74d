import { durationMs } from "@bufbuild/protobuf/wkt";
import { EventKind } from "@quorate/api/v1/ownership";
import { describe, expect, test } from "vitest";
import { filterOf, holdersOf, limits } from "../index.ts";
import { App, text, ttl, ttlMs } from "../testing/app.ts";
import { reasonOf } from "../testing/machine.ts";

const take = (app, holder, more = {}, waitMs = 0) => app.send("acquire", { name: "l", holder, ttl, ...more }, waitMs);
const holders = (app) => holdersOf(app.state, "l").map(({ holder }) => holder);
const kinds = (app, wanted = []) =>
  app.state.events
    .slice()
    .filter(filterOf({ prefix: "", name: "l", kinds: wanted }).matches)
    .map(({ kind }) => EventKind[kind]);

describe("a lease's value", () => {
  test("is set on acquiring, changed only by the holder, and kept by a renewal", () => {
    const app = new App();
    const { epoch } = take(app, "x", { value: text("one") }).lease;
    expect(reasonOf(app.send("setLeaseValue", { name: "l", epoch: epoch + 1n }))).toBe("STALE_EPOCH");
    app.send("setLeaseValue", { name: "l", epoch, value: text("two") });
    app.send("renew", { name: "l", epoch });
    expect(app.ask("lease", "l").lease).toMatchObject({ epoch, value: text("two") });
    expect(reasonOf(take(app, "y", { value: new Uint8Array(limits.leaseValueBytes + 1) }))).toBe("LIMIT_EXCEEDED");
  });

  test("makes an event that only a watch which names its kind is sent", () => {
    const app = new App();
    app.send("setLeaseValue", take(app, "x").lease);
    take(app, "y", { name: "longer" });
    expect([kinds(app), kinds(app, [EventKind.VALUE_SET])]).toEqual([["ACQUIRED"], ["VALUE_SET"]]);
  });
});

describe("a semaphore", () => {
  test("has at most its limit of holders, each at its own epoch, and serves its line in order", () => {
    const app = new App();
    const [x, y] = [..."xyzw"].map((holder) => take(app, holder, { limit: 2 }, 60_000).lease);
    expect([x.epoch, y.epoch, reasonOf(take(app, "v", { limit: 2 }))]).toEqual([1n, 2n, "LEASE_HELD"]);
    expect(app.ask("lease", "l", { detailed: true }).detailed.lease.waiters).toEqual(["z", "w"]);
    app.send("release", y);
    expect(holders(app)).toEqual(["x", "z"]);
    expect(kinds(app)).toEqual([]);
  });

  test("ends only the permits whose own time is up", () => {
    const app = new App();
    const [x] = [..."xy"].map((holder) => take(app, holder, { limit: 2 }).lease);
    app.wait(1000);
    app.send("renew", x);
    app.wait(ttlMs - 1);
    app.expire("l", 0n);
    expect(holders(app)).toEqual(["x"]);
  });

  test("refuses another limit while it is in use, and grants nothing during the pause after a recovery", () => {
    const app = new App();
    take(app, "x", { limit: 2 });
    expect([3, 0].map((limit) => reasonOf(take(app, "y", { limit })))).toEqual(["INVALID_REQUEST", "INVALID_REQUEST"]);
    app.recover();
    expect(reasonOf(take(app, "y", { limit: 2 }))).toBe("LEASE_HELD");
  });
});

describe("a revoked lease", () => {
  test("cannot be renewed, and ends only when its time is up", () => {
    const app = new App();
    const { lease } = take(app, "x");
    app.wait(2000);
    app.revoke("l", [lease.epoch]);
    expect(reasonOf(app.send("renew", lease))).toBe("STALE_EPOCH");
    expect(durationMs(app.ask("lease", "l", { detailed: true }).detailed.lease.remaining)).toBe(ttlMs - 2000);
    app.wait(ttlMs - 2001);
    app.expire("l", app.state.grants.get("l")[0].stamp);
    expect(holders(app)).toEqual(["x"]);
    app.wait(2);
    app.expire("l", 0n);
    expect(holders(app)).toEqual([]);
  });

  test("is listed as lost to its presence, whose renewals no longer keep it", () => {
    const app = new App();
    const presence = app.open();
    app.revoke("l", [app.send("claim", { presence, claim: 1n, name: "l" }).lease.epoch]);
    app.wait(ttlMs + 1);
    expect(app.send("renewPresence", { presence }).news.lost).toEqual([1n]);
    app.expire("l", 0n);
    expect(holders(app)).toEqual([]);
  });

  test("passes on at once with `now`, and a holder that came after the review is left alone", () => {
    const app = new App();
    const { epoch } = take(app, "x").lease;
    take(app, "y", {}, 60_000);
    app.revoke("l", [epoch], true);
    app.revoke("l", [epoch], true);
    expect(holders(app)).toEqual(["y"]);
  });
});
