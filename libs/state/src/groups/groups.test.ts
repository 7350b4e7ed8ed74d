import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { limits, usedBytes } from "../index.ts";
import { App, at, text, ttlMs } from "../testing/app.ts";
import { reasonOf } from "../testing/machine.ts";
import { getGroup } from "./reads.ts";

const save = (app, partition, epoch, value, sequence = 1n) =>
  app.send("saveCheckpoint", { group: "g", partition, epoch, checkpoint: text(value), sequence });
const overdue = (app, { presence }) => app.send("renewPresence", { presence }).news.overdue;

/** Worker a has four partitions, and has just been told to give two of them up for b. */
function handingOver() {
  const app = new App();
  const a = app.join("a", 4, { handover: durationFromMs(2000) });
  const read = app.assignment(a);
  const b = app.join("b", 4);
  return { app, a, b, read, moving: app.partitions()[3] };
}

describe("a partition that is to move", () => {
  test("stays with its owner until that releases it, and the next starts from the last checkpoint", () => {
    const { app, a, b, read, moving } = handingOver();
    expect(app.assignment(a, read.version).changes.map(({ number, giveUp }) => [number, giveUp > 0n])).toEqual([
      [2, true],
      [3, true],
    ]);
    expect(app.assignment(b).changes).toEqual([]);
    expect(reasonOf(save(app, 3, moving.epoch, "last"))).toBeUndefined();
    app.obey();
    expect(app.owners()).toBe("aabb");
    const next = app.assignment(b).changes.at(-1);
    expect(next).toMatchObject({ number: 3, checkpoint: text("last"), giveUp: 0n });
    expect(next.epoch).toBeGreaterThan(moving.epoch);
    expect(save(app, 3, moving.epoch, "stale", 2n).refusal).toMatchObject({ epoch: next.epoch });
    expect(
      app
        .partitions()
        .map(({ epoch }) => epoch)
        .slice(0, 2),
    ).toEqual([read.changes[0].epoch, read.changes[1].epoch]);
  });

  test("is left out of renewals after the handover time, and passes on a whole ttl after that", () => {
    const { app, a, read, moving } = handingOver();
    app.wait(1999);
    expect(overdue(app, a)).toEqual([]);
    app.wait(2);
    expect(overdue(app, a)).toMatchObject([{ claim: 1n, version: moving.giveUp }]);
    app.wait(ttlMs - 2);
    app.expireWorkers();
    expect(app.owners()).toBe("aaaa");
    app.wait(2);
    app.expireWorkers();
    expect(app.owners()).toBe("aabb");
    expect(overdue(app, a)).toMatchObject([{ version: moving.giveUp }]);
    expect(reasonOf(app.assignment(a, read.version))).toBe("CONDITION_FAILED");
    expect(reasonOf(app.assignment(a, moving.giveUp))).toBeUndefined();
  });

  test("is not released by another worker, or by a copy from an earlier epoch", () => {
    const { app, a, b, moving } = handingOver();
    app.send("releasePartition", { presence: b.presence, claim: 1n, partition: 3, epoch: moving.epoch });
    app.send("releasePartition", { presence: a.presence, claim: 1n, partition: 3, epoch: moving.epoch - 1n });
    expect(app.owners()).toBe("aaaa");
  });
});

test("a page without checkpoints is full, however large they are", () => {
  const app = new App();
  app.join("a", 100);
  for (const { number, epoch } of app.partitions()) save(app, number, epoch, "x".repeat(16_384));
  const page = (withoutCheckpoints) => getGroup(app.state, { group: "g", from: 0, pageSize: 0, withoutCheckpoints });
  expect(page(true).partitions.map(({ owner, checkpoint }) => [owner, checkpoint])).toEqual(
    Array(100).fill(["a", undefined]),
  );
  expect(page(false).partitions.length).toBeLessThan(100);
  expect(page(false).partitions[0].checkpoint).toHaveLength(16_384);
});

test("a save that was held up cannot undo a later one", () => {
  const { app, moving } = handingOver();
  save(app, 3, moving.epoch, "second", 2n);
  expect(reasonOf(save(app, 3, moving.epoch, "first", 1n))).toBe("CONDITION_FAILED");
  expect(app.partitions()[3].checkpoint).toEqual(text("second"));
});

test("a record can be written on the condition that a partition is still owned", () => {
  const { app, moving } = handingOver();
  const put = () => reasonOf(app.send("putRecord", { name: "r", conditions: [at("group", "g", moving.epoch, 3)] }));
  expect(put()).toBeUndefined();
  app.obey();
  expect(put()).toBe("STALE_EPOCH");
});

describe("a worker that joins under a name in use", () => {
  test("gets just its namesake's partitions, under new epochs, once that one's presence has ended", () => {
    const { app, b } = handingOver();
    app.obey();
    const before = app.partitions();
    const again = app.join("b", 4);
    expect([reasonOf(app.assignment(b)), app.assignment(again).changes]).toEqual(["DUPLICATE_MEMBER", []]);
    app.send("closePresence", b);
    expect(app.owners()).toBe("aabb");
    expect(app.partitions().map(({ epoch }, number) => epoch > before[number].epoch)).toEqual([
      false,
      false,
      true,
      true,
    ]);
  });

  test("cannot push out a successor that joined since its own last presence", () => {
    const { app, b } = handingOver();
    const successor = app.join("b", 4);
    expect(reasonOf(app.join("b", 4, { previousPresence: b.presence }))).toBe("DUPLICATE_MEMBER");
    expect(reasonOf(app.join("b", 4, { previousPresence: successor.presence }))).toBeUndefined();
  });
});

test("a drained worker is emptied, and has the same partitions back when it joins again", () => {
  const app = new App();
  const [, b] = [..."abc"].map((name) => app.join(name, 9));
  app.obey();
  const before = app.owners();
  app.send("drainWorker", { group: "g", member: "b" });
  app.obey();
  expect(app.owners()).toMatch(/^[ac]{9}$/);
  app.send("closePresence", b);
  app.join("b", 9);
  app.obey();
  expect(app.owners()).toBe(before);
});

describe("a drain that its worker never heard of", () => {
  function lostPlace() {
    const app = new App();
    app.join("a", 4);
    const b = app.join("b", 4);
    app.send("drainWorker", { group: "g", member: "b" });
    app.send("closePresence", b);
    return { app, b };
  }
  const rejoin = (app, { presence }) => app.join("b", 4, { firstPresence: presence });

  test("holds each time that the worker comes back, also after a lost try or a recovery", () => {
    const { app, b } = lostPlace();
    const again = app.join("b", 4, { firstPresence: b.presence, previousPresence: app.open() });
    app.obey();
    expect([app.assignment(again).draining, app.owners()]).toEqual([true, "aaaa"]);
    app.recover();
    expect(app.assignment(rejoin(app, b)).draining).toBe(true);
  });

  test("can be asked for again", () => {
    const { app, b } = lostPlace();
    const drain = (member) => app.send("drainWorker", { group: "g", member });
    expect([drain("b").group?.name, reasonOf(drain("c"))]).toEqual(["g", "UNKNOWN_KEY"]);
    expect(app.assignment(rejoin(app, b)).draining).toBe(true);
  });

  test("ends when the worker is started again, even if its first try to join is lost", () => {
    const { app } = lostPlace();
    rejoin(app, { presence: app.open() });
    app.obey();
    expect([app.owners(), app.state.groups.get("g").drains.size]).toEqual(["aabb", 0]);
  });

  test("is kept only for the latest workers, and its bytes go with the group", () => {
    const app = new App();
    for (let count = 0; count <= limits.workersPerGroup; count++) {
      const worker = app.join(`w${count}`, 1);
      app.send("drainWorker", { group: "g", member: `w${count}` });
      app.send("closePresence", worker);
    }
    const { drains } = app.state.groups.get("g");
    expect([drains.size, drains.has("w0")]).toEqual([limits.workersPerGroup, false]);
    app.send("deleteGroup", { group: "g" });
    expect(app.state.bytes.groups).toBe(0);
  });
});

test("workers must agree on the number of partitions, which only grows", () => {
  const app = new App();
  app.join("a", 2);
  expect(app.join("b", 3).refusal.message).toContain("has 2 partitions, and this worker asks for 3");
  expect(reasonOf(app.send("growGroup", { group: "g", partitions: 1 }))).toBe("INVALID_REQUEST");
  app.send("growGroup", { group: "g", partitions: 4 });
  expect(app.owners()).toBe("aaaa");
  expect(reasonOf(app.join("b", 2))).toBe("INVALID_REQUEST");
  expect(reasonOf(app.join("b", 2, { orMore: true }))).toBeUndefined();
  expect(reasonOf(app.join("c", limits.partitions + 1))).toBe("LIMIT_EXCEEDED");
});

test("a presence that outlasts a lowered max_lease_ttl cannot join", () => {
  const app = new App();
  const presence = app.open();
  const { roster } = app.state;
  app.change({ roster: { ...roster, policy: { ...roster.policy, maxLeaseTtl: durationFromMs(1000) } } });
  const { refusal } = app.send("joinGroup", { presence, claim: 1n, group: "g", member: "a", partitions: 1 });
  expect(refusal.message).toContain("the ttl is above the policy's max_lease_ttl of 1 s");
});

test("a group is deleted only once it has no workers, and then gives back all its bytes", () => {
  const app = new App();
  const groupBytes = () => app.state.bytes.groups + app.state.bytes.leases;
  const a = app.join("a", 100);
  save(app, 0, app.partitions()[0].epoch, "x".repeat(1000));
  expect(usedBytes(app.state)).toBeGreaterThan(26_000);
  expect(reasonOf(app.send("deleteGroup", { group: "g" }))).toBe("LEASE_HELD");
  app.send("closePresence", a);
  expect(app.send("deleteGroup", { group: "g" }).group.partitions).toBe(100);
  expect(groupBytes()).toBe(0);
});

test("a recovery keeps checkpoints and drops workers, and no partition is given until the pause is over", () => {
  const { app, a, moving } = handingOver();
  save(app, 3, moving.epoch, "kept");
  app.recover();
  expect(reasonOf(app.assignment(a))).toBe("PRESENCE_ENDED");
  expect(reasonOf(save(app, 3, moving.epoch, "late", 2n))).toBe("STALE_EPOCH");
  app.join("c", 4);
  expect(app.owners()).toBe("----");
  app.change({ command: "resume-leases", resumeLeases: true });
  expect(app.partitions()[3]).toMatchObject({ owner: "c", checkpoint: text("kept") });
});
