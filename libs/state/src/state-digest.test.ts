import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { PageSchema } from "@quorate/api/storage/v1/snapshot";
import { expect, test } from "vitest";
import { digestState, toPages } from "./index.ts";
import { acquire, advance, assign, forget, Machine, release, restored } from "./testing/machine.ts";

/** Has rows in every section. */
function busyMachine() {
  const machine = new Machine().upgrade();
  machine.change({ command: "add", target: "d", roster: machine.rosterOf("abc", "d") });
  const origin = { actor: "admin", idempotencyKey: "once", fingerprint: "remove d" };
  machine.change({ command: "remove", target: "d", origin, roster: machine.rosterOf("abc") });
  const token = { name: "app", scopes: ["ownership:read"], prefix: "app/", expires: { seconds: 1_800_000_000n } };
  machine.change({ command: "create-token", target: "app", newToken: { token, sha256: "5".repeat(64) } });
  machine.wait(1500);
  machine.run(assign("tenant/é", "b"));
  machine.run(assign("other", "a"));
  machine.run(acquire("job", "first"));
  machine.run(acquire("job", "second"), 60_000);
  machine.batch({ origin: { ...origin, idempotencyKey: "keyed" }, commands: [advance("other"), forget("none")] });
  const send = (kind, value) =>
    machine.batch({ origin: { actor: "app" }, commands: [{ kind: { case: kind, value } }] })[0];
  const { presence } = send("openPresence", { holder: "third", ttl: { seconds: 5n } }).news;
  for (const [at, name] of ["job", "own", "lost"].entries())
    send("claim", { presence, claim: BigInt(at + 1), name, wait: true });
  machine.run(release("lost", machine.state.epoch));
  const value = Uint8Array.of(1, 2, 3, 4, 5);
  send("claim", { presence, claim: 4n, name: "pool", limit: 3, value });
  machine.run({ kind: { case: "putRecord", value: { name: "record", value } } });
  send("joinGroup", { presence, claim: 5n, group: "g", member: "x", partitions: 2 });
  send("saveCheckpoint", { group: "g", partition: 1, epoch: machine.state.epoch, checkpoint: value, sequence: 1n });
  send("joinGroup", { presence, claim: 6n, group: "g", member: "y", partitions: 2 });
  return machine;
}

function drainedMachine() {
  const machine = busyMachine();
  machine.run({ kind: { case: "drainWorker", value: { group: "g", member: "y" } } });
  return machine;
}

function finish(work) {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

const digestOf = (state, rows = 1000) => finish(digestState(state, rows));

/** Changes each number, text and flag under `holder` in turn, and gives its path while it is changed. */
function* eachChange(holder, path) {
  for (const [name, value] of Object.entries(holder)) {
    if (name === "$typeName" || value === undefined) continue;
    if (typeof value === "object") {
      yield* eachChange(value, `${path}.${name}`);
      continue;
    }
    // A space leaves an ID that is JSON readable.
    // A limit of 1 is read as none, so numbers move by 2.
    holder[name] = { string: `${value} `, boolean: !value, number: Number(value) + 2 }[typeof value] ?? value + 1n;
    yield `${path}.${name}`;
    holder[name] = value;
  }
}

// Members that run different releases compare this value, so it may change only with the cluster version.
test("a fixed state has a fixed digest", () => {
  expect(digestOf(busyMachine().state)).toBe("7c69ccff9a99a894");
  expect(digestOf(drainedMachine().state)).toBe("c90545b79cfd2643");
});

test.each(PageSchema.fields.map(({ localName }) => localName))("every value in %s affects the digest", (section) => {
  const { state } = drainedMachine();
  const pages = [...toPages(state, 1000)].map((chunk) => fromBinary(PageSchema, chunk));
  const seen = { changed: [], missed: [] };
  for (const page of pages) {
    for (const path of eachChange({ [section]: page[section] }, "page")) {
      const other = restored(pages.map((each) => toBinary(PageSchema, each)));
      seen[digestOf(other) === digestOf(state) ? "missed" : "changed"].push(path);
    }
  }
  expect(seen.missed).toEqual([]);
  expect(seen.changed).not.toEqual([]);
});

test.each([
  ["the count of a home's keys", (state) => state.keysByHome.set("a", 2)],
  ["the count of waiters", (state) => state.shares.waiters.add("app", 1)],
  ["the count of retry results", (state) => state.shares.results.add("app", 1)],
  ["the count of bytes", (state) => state.bytes.keys++],
  ["the count of retry bytes", (state) => state.shares.resultBytes.add("app", 1)],
  ["a roster to come", (state) => Object.assign(state, { nextRoster: state.roster })],
])("%s affects the digest", (_, change) => {
  const { state } = busyMachine();
  const before = digestOf(state);
  change(state);
  expect(digestOf(state)).not.toBe(before);
});

test("the digest is the same after a snapshot, whatever the size of chunks and slices", () => {
  const { state } = busyMachine();
  for (const rows of [1, 3, 1000]) expect(digestOf(restored(toPages(state, rows)), rows)).toBe(digestOf(state));
});

test("entries that apply while it is computed do not show in it", () => {
  const machine = busyMachine();
  const before = digestOf(machine.state);
  const work = digestState(machine.state, 1);
  work.next();
  machine.run(forget("other"));
  machine.run(assign("new"));
  machine.run(acquire("job", "third"), 60_000);
  machine.run(release("job", machine.state.grants.get("job")[0].lease.epoch));
  machine.change({ command: "remove", target: "c", roster: machine.rosterOf("ab") });
  machine.wait(3_600_000);
  expect(finish(work)).toBe(before);
  expect(digestOf(machine.state)).not.toBe(before);
});
