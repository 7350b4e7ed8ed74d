import { durationFromMs } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { beginGeneration, eventsAfter, limits, toPages, usedBytes } from "./index.ts";
import * as testing from "./testing/machine.ts";

const { acquire, advance, assign, forget, Machine, reasonOf, release, renew, restored, transfer } = testing;
const mebibyte = 2 ** 20;

const command = (kind, value) => ({ kind: { case: kind, value } });
const open = (holder = "h") => command("openPresence", { holder, ttl: durationFromMs(5000) });
const claim = (presence, number, name) => command("claim", { presence, claim: number, name, wait: true });
const epochOf = ({ state }, name) => state.grants.get(name)?.[0].lease.epoch ?? 0n;
const longName = (number) => String(number).padStart(512, "x");
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function limit(machine, maxBytes) {
  const { roster } = machine.state;
  machine.change({
    command: "policy",
    roster: { ...roster, policy: { ...roster.policy, maxBytes: BigInt(maxBytes) } },
  });
}

describe("past max_bytes", () => {
  function overfull() {
    const machine = new Machine().upgrade();
    const { presence } = machine.run(open()).news;
    for (const each of [assign("k", "c"), acquire("plain", "x"), acquire("wanted", "x")]) machine.run(each);
    for (const [at, name] of ["claimed", "wanted"].entries()) machine.run(claim(presence, BigInt(at + 1), name));
    limit(machine, 1);
    return { machine, presence };
  }

  test.each([
    ["a key", () => assign("new")],
    ["a lease", () => acquire("new", "x")],
    ["a place in line", () => acquire("plain", "y")],
    ["a presence", () => open()],
    ["a claim", (presence) => claim(presence, 3n, "new")],
    ["a claim in line", (presence) => claim(presence, 3n, "plain")],
  ])("%s is refused, with the limit and the way out", (_, make) => {
    const { machine, presence } = overfull();
    const before = usedBytes(machine.state);
    const result = machine.run(make(presence), 60_000);
    expect(reasonOf(result)).toBe("LIMIT_EXCEEDED");
    expect(result.refusal.message).toMatch(/max_bytes of 1 B .*policy set --max-bytes/);
    expect(usedBytes(machine.state)).toBe(before);
  });

  test("whatever keeps, moves or frees what is there passes, and a waiter gets its turn", () => {
    const { machine, presence } = overfull();
    const commands = [
      ...[assign("k"), advance("k"), transfer("k", "b"), forget("k")],
      ...[renew, release].map((make) => make("plain", epochOf(machine, "plain"))),
      ...[release("wanted", epochOf(machine, "wanted")), claim(presence, 2n, "wanted")],
      command("renewPresence", { presence }),
      command("dropClaim", { presence, claim: 1n }),
      command("closePresence", { presence }),
    ];
    const results = commands.map(
      (each, at) => machine.batch({ origin: { idempotencyKey: `${at}` }, commands: [each] })[0],
    );
    expect(results.map(reasonOf)).toEqual(commands.map(() => undefined));
    expect(results[7].lease).toMatchObject({ name: "wanted", holder: "h" });
    expect(usedBytes(machine.state)).toBe(0);
  });
});

test("keys fill the limit to the byte, and forgetting one makes room for one at once", () => {
  const machine = new Machine().upgrade();
  limit(machine, 10 * (512 + 64));
  const reasons = many(11, (at) => reasonOf(machine.run(assign(longName(at)))));
  expect(reasons).toEqual([...Array(10).fill(undefined), "LIMIT_EXCEEDED"]);
  machine.batch({ origin: { idempotencyKey: "once" }, commands: [forget(longName(0))] });
  expect([10, 11].map((at) => reasonOf(machine.run(assign(longName(at)))))).toEqual([undefined, "LIMIT_EXCEEDED"]);
});

test.each([
  ["abcd", 68],
  ["abcé", 68],
  ["abc€", 72],
  ["ab😀", 72],
])("the key %s counts as %i bytes", (key, bytes) => {
  const machine = new Machine();
  machine.run(assign(key));
  expect(usedBytes(machine.state)).toBe(bytes);
});

test("the default has room for the default number of keys, at 32 bytes each", () => {
  const machine = new Machine().upgrade();
  machine.run(assign("k".repeat(32)));
  const { maxKeys, maxBytes } = machine.state.roster.policy;
  expect(maxKeys * usedBytes(machine.state)).toBeLessThan(Number(maxBytes));
});

test("the counts are the same from a snapshot as from the log, whatever has happened", () => {
  const presenceOf = ({ state }, number) => [...state.presences.keys()][number % 2] ?? 1n;
  const timed = (machine, number) => {
    const id = presenceOf(machine, number);
    return { id, stamp: machine.state.presences.get(id)?.row.stamp };
  };
  const actions = [
    (machine, name) => machine.run(assign(name)),
    (machine, name) => machine.run(forget(name)),
    (machine, name, number) => machine.run(acquire(name, "é€".repeat(number + 1)), number * 200_000),
    (machine, name) => machine.run(renew(name, epochOf(machine, name))),
    (machine, name) => machine.run(release(name, epochOf(machine, name))),
    (machine, name) => machine.expire(name, machine.state.grants.get(name)?.[0].stamp ?? 0n),
    (machine, name) => machine.run(open(name)),
    (machine, name, number) => machine.run(claim(presenceOf(machine, number), machine.index, name)),
    (machine, name, number) => machine.run(claim(presenceOf(machine, number), BigInt(number + 1), name)),
    (machine, _, number) =>
      machine.run(command("dropClaim", { presence: presenceOf(machine, 0), claim: BigInt(number + 1) })),
    (machine, _, number) => machine.batch({ vacate: timed(machine, number) }),
    (machine, _, number) => machine.append({ case: "expiry", value: { presences: [timed(machine, number)] } }),
    (machine, name, number) => machine.batch({ origin: { idempotencyKey: name + number }, commands: [advance(name)] }),
    (machine, _, number) => machine.wait(number * 200_000),
  ];
  const counts = ({ bytes, shares, events }) => [bytes, shares.resultBytes.used, events.bytes];
  const step = fc.tuple(fc.constantFrom(...actions), fc.constantFrom("k", "é/😀"), fc.nat(5));
  const property = fc.property(fc.array(step, { minLength: 40, maxLength: 80 }), (steps) => {
    const machine = new Machine().upgrade();
    for (const [action, name, number] of steps) action(machine, name, number);
    expect(counts(restored(toPages(machine.state, 3)))).toEqual(counts(machine.state));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a recovery keeps the limit, and only the keys count after it", () => {
  const machine = new Machine().upgrade();
  const { state } = machine;
  limit(machine, 5000);
  for (const each of [assign("k"), acquire("l", "x"), acquire("l", "y"), open()]) machine.run(each, 60_000);
  const position = { index: machine.log.length, term: 2 };
  beginGeneration(state, { generation: 1000n, roster: state.roster, position, timeMs: 5, detail: "", traceparent: "" });
  expect([usedBytes(state), state.roster.policy.maxBytes]).toEqual([65, 5000n]);
});

describe("at cluster version 1", () => {
  test("no roster holds the limit, even if an entry does", () => {
    const machine = new Machine({ maxBytes: 1n });
    expect(machine.run(assign("k")).created).toBe(true);
    expect([machine.state.roster, machine.state.rosters.newest].map(({ policy }) => policy.maxBytes)).toEqual([
      undefined,
      undefined,
    ]);
  });

  test.each([
    [0, 256],
    [170, 256],
    [1000, 1500],
  ])("with %i MiB of data, finishing the upgrade sets the limit to %i MiB", (used, expected) => {
    const machine = new Machine();
    machine.state.bytes.keys = used * mebibyte;
    expect(machine.upgrade().state.roster.policy.maxBytes).toBe(BigInt(expected * mebibyte));
    expect(machine.run(assign("k")).created).toBe(true);
  });
});

test("the history is bounded in bytes from version 2, and a watcher behind it is told so", () => {
  const machine = new Machine();
  const churn = (rounds) => {
    const commands = many(1000, () => advance(longName(0)));
    for (let round = 0; round < rounds; round++)
      machine.batch({ session: { sequence: machine.index, floor: machine.index }, commands });
  };
  machine.run(assign(longName(0)));
  churn(55);
  expect(machine.state.events.length).toBe(55_001);
  machine.upgrade();
  churn(1);
  const { events, revision } = machine.state;
  expect(events.length).toBe(Math.floor(limits.eventBytes / (128 + 512 + 1)));
  const oldest = revision - BigInt(events.length) + 1n;
  expect(eventsAfter(machine.state, oldest - 1n, "").events[0].revision).toBe(oldest);
  expect(reasonOf(eventsAfter(machine.state, oldest - 2n, ""))).toBe("REVISION_COMPACTED");
});

describe("an actor whose retry results fill its share of bytes", () => {
  const awkward = `€${"\u0001".repeat(509)}`;
  function flooded() {
    const machine = new Machine().upgrade();
    const send = (commands, actor = "app") =>
      machine.batch({ origin: { actor }, session: { id: "s", sequence: machine.index }, commands });
    const refusals = many(1000, () => advance(awkward));
    for (let round = 0; round < 20; round++) send(refusals);
    return { machine, send };
  }

  test("is refused until they expire, and nobody else is", () => {
    const { machine, send } = flooded();
    expect(send([assign("k")]).message).toContain("share of retry bytes is full");
    expect(machine.state.shares.resultBytes.used).toBeLessThan(limits.resultBytes);
    expect(send([assign("other")], "other")[0].created).toBe(true);
    machine.wait(limits.retryMs + 1000);
    expect(send([assign("k")])[0].created).toBe(true);
  });

  test("can still renew, release and forget, and its refusals stay short", () => {
    const { send } = flooded();
    const [, { lease }] = send([assign("k"), acquire("l", "x")], "other");
    const results = send([renew("l", lease.epoch), release("l", lease.epoch), forget("k"), forget(awkward)]);
    expect(results.map(reasonOf)).toEqual([undefined, undefined, undefined, "UNKNOWN_KEY"]);
    expect(results[3].refusal.message.length).toBeLessThan(100);
  });
});

test.each([
  [1, [0, 0]],
  [2, [50, 0]],
])(
  "at version %i, a burst of idempotency keys that falls due at once leaves %j in the next seconds",
  (version, left) => {
    const machine = new Machine().upgrade(version);
    for (let at = 0; at < limits.expiriesPerSecond + 50; at++) {
      machine.batch({ origin: { idempotencyKey: `${at}` }, commands: [assign("k")] });
    }
    const after = (ms) => {
      machine.wait(ms);
      return machine.state.retryResults.size;
    };
    expect([after(limits.retryMs), after(1000)]).toEqual(left);
  },
);
