import { EventKind } from "@quorate/api/v1/ownership";
import { describe, expect, test } from "vitest";
import { limits, listRecords } from "../index.ts";
import { App, at, op, text, ttl } from "../testing/app.ts";
import { dump, reasonOf } from "../testing/machine.ts";

const put = (app, name, more = {}) => app.send("putRecord", { name, value: text(name), ...more });
const take = (name) => op("acquire", { name, holder: "h", ttl });
const full = new Uint8Array(limits.recordValueBytes);

describe("a record", () => {
  test("never has the same version twice, even after it is deleted or the cluster is recovered", () => {
    const app = new App();
    const first = put(app, "r").record.version;
    app.send("deleteRecord", { name: "r" });
    const second = put(app, "r").record.version;
    app.recover();
    expect(app.ask("record", "r").record).toMatchObject({ value: text("r"), version: second });
    expect([first < second, second < put(app, "r").record.version]).toEqual([true, true]);
  });

  test("is written only at the version that is asked for, where 0 means that it is absent", () => {
    const app = new App();
    const { version } = put(app, "r", { expectedVersion: 0n }).record;
    const again = put(app, "r", { expectedVersion: 0n });
    expect([reasonOf(again), again.refusal.epoch]).toEqual(["CONDITION_FAILED", version]);
    expect(reasonOf(app.send("deleteRecord", { name: "r", expectedVersion: version + 1n }))).toBe("CONDITION_FAILED");
    expect(reasonOf(put(app, "r", { expectedVersion: version }))).toBeUndefined();
  });

  test("is not written under a lease or a key that has passed on", () => {
    const app = new App();
    const lease = app.send("acquire", { name: "l", holder: "h", ttl }).lease;
    const key = app.send("assign", { key: "k", home: "a" }).ownership;
    const conditions = [at("key", "k", key.epoch), at("lease", "l", lease.epoch)];
    expect(reasonOf(put(app, "r", { conditions }))).toBeUndefined();
    app.send("release", lease);
    const late = put(app, "r", { conditions });
    expect([reasonOf(late), late.refusal.condition]).toEqual(["STALE_EPOCH", 1]);
    app.send("advance", { key: "k" });
    expect(put(app, "r", { conditions }).refusal.condition).toBe(0);
  });

  test("has a largest size, and counts in max_keys", () => {
    const app = new App({ maxKeys: 2 });
    expect(put(app, "r", { value: new Uint8Array(full.length + 1) }).refusal.message).toContain("limit is 16 KiB");
    app.send("assign", { key: "k", home: "a" });
    expect([put(app, "r", { value: full }), put(app, "s"), put(app, "r")].map(reasonOf)).toEqual([
      undefined,
      "LIMIT_EXCEEDED",
      undefined,
    ]);
  });

  test("bounds pages and the history by its bytes", () => {
    const app = new App();
    for (let number = 0; number < 2200; number++) put(app, `r${number % 100}`, { value: full });
    expect(app.state.events.length).toBeLessThan(limits.eventBytes / full.length);
    expect(app.state.events.at(app.state.events.length - 1).kind).toBe(EventKind.RECORD_PUT);
    const first = listRecords(app.state, { prefix: "", pageSize: 0, pageToken: "" });
    const second = listRecords(app.state, { prefix: "", pageSize: 0, pageToken: first.nextPageToken });
    expect([first.records.length, second.records.length, second.nextPageToken]).toEqual([64, 36, ""]);
  });
});

describe("a transaction", () => {
  const data = (app) => {
    const { keys, grants, dataRecords, epoch, revision } = dump(app.state);
    return { keys, grants, dataRecords, epoch, revision };
  };
  const mixed = [op("assign", { key: "x", home: "a" }), op("putRecord", { name: "x" }), take("x"), take("y")];

  test("changes keys, leases and records at once", () => {
    const { results } = new App().send("transact", { operations: mixed }).transaction;
    expect(results).toMatchObject([
      { ownership: { epoch: 1n }, created: true },
      { record: { version: 2n } },
      { lease: { epoch: 3n } },
      { lease: { epoch: 4n } },
    ]);
  });

  test.each([
    ["a lease is held", { operations: [...mixed, take("held")] }, "LEASE_HELD", { operation: 4 }],
    [
      "a condition fails",
      { operations: mixed, conditions: [at("record", "x", 0n), at("lease", "held", 0n)] },
      "CONDITION_FAILED",
      { condition: 1, epoch: 1n },
    ],
    ["two operations have one subject", { operations: [...mixed, take("x")] }, "INVALID_REQUEST", { operation: 4 }],
    ["only their sum is past max_keys", { operations: [...mixed, take("z")] }, "LIMIT_EXCEEDED", {}],
    ["it is too long", { operations: Array.from({ length: 129 }, (_, n) => take(`l${n}`)) }, "LIMIT_EXCEEDED", {}],
  ])("changes nothing if %s, and says so", (_, request, reason, details) => {
    const app = new App({ maxKeys: 5 });
    app.run(take("held"));
    const before = data(app);
    const result = app.send("transact", request);
    expect(reasonOf(result)).toBe(reason);
    expect(result.refusal).toMatchObject(details);
    expect(data(app)).toEqual(before);
  });

  test("takes no lease during the pause after a recovery", () => {
    const app = new App();
    app.recover();
    expect(reasonOf(app.send("transact", { operations: mixed }))).toBe("LEASE_HELD");
  });
});
