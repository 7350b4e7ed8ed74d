import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { digestState, limits, toPages } from "./index.ts";
import { acquire, Machine, reasonOf, release, restored } from "./testing/machine.ts";

const command = (kind, value) => ({ kind: { case: kind, value } });

class Cluster extends Machine {
  constructor() {
    super();
    this.upgrade();
  }

  send(kind, value, origin = { actor: "app" }) {
    return this.batch({ origin, commands: [command(kind, value)] })[0];
  }

  open(holder = "h") {
    return this.send("openPresence", { holder, ttl: durationFromMs(5000) }).news.presence;
  }

  claim(presence, claim, name = "job", wait = true) {
    return this.send("claim", { presence, claim, name, wait });
  }

  news(presence) {
    return this.send("renewPresence", { presence }).news;
  }

  timed(id) {
    return { id, stamp: this.state.presences.get(id).row.stamp };
  }

  holder(name = "job") {
    return this.state.grants.get(name)?.[0].lease.holder;
  }
}

describe("a claim", () => {
  test("that is sent again finds its lease or its place, and nothing is kept for retries", () => {
    const cluster = new Cluster();
    const [a, b] = [cluster.open("a"), cluster.open("b")];
    const { lease } = cluster.claim(a, 1n);
    expect(cluster.claim(a, 1n).lease).toEqual(lease);
    for (const _ of [1, 2]) expect(cluster.claim(b, 1n).lease).toBeUndefined();
    expect(cluster.state.lines.get("job")).toHaveLength(1);
    expect(cluster.state.shares.results.used).toBe(0);
  });

  test("that arrives after its drop takes nothing", () => {
    const cluster = new Cluster();
    const presence = cluster.open();
    cluster.send("dropClaim", { presence, claim: 1n });
    expect(reasonOf(cluster.claim(presence, 1n))).toBe("CONDITION_FAILED");
    expect(cluster.claim(presence, 2n).lease).toBeDefined();
  });

  test("is listed as granted until it is confirmed, and as lost until it is dropped", () => {
    const cluster = new Cluster();
    const presence = cluster.open();
    cluster.claim(presence, 1n);
    cluster.claim(presence, 2n);
    cluster.send("dropClaim", { presence, claim: 1n });
    expect(cluster.news(presence)).toMatchObject({ waiting: 1, granted: [2n], lost: [] });
    const { lease } = cluster.claim(presence, 2n);
    expect(cluster.news(presence)).toMatchObject({ waiting: 0, granted: [], lost: [] });
    cluster.run(release("job", lease.epoch));
    expect(cluster.news(presence).lost).toEqual([2n]);
    expect(reasonOf(cluster.claim(presence, 2n))).toBe("CONDITION_FAILED");
    cluster.send("dropClaim", { presence, claim: 2n });
    expect([cluster.news(presence).lost, cluster.state.shares.waiters.used]).toEqual([[], 0]);
  });

  test("stays listed as granted when a copy from before the grant arrives", () => {
    const cluster = new Cluster();
    const presence = cluster.open();
    const copy = { presence, claim: 2n, name: "job", wait: true, awaitNews: true };
    cluster.claim(presence, 1n);
    cluster.send("claim", copy);
    cluster.send("dropClaim", { presence, claim: 1n });
    expect(cluster.send("claim", copy).lease).toBeUndefined();
    expect(cluster.news(presence).granted).toEqual([2n]);
    const { lease } = cluster.claim(presence, 2n);
    expect(cluster.send("claim", copy).lease).toEqual(lease);
  });

  test("that never confirms its grant loses it after its time, although the presence lives", () => {
    const cluster = new Cluster();
    const [a, b] = [cluster.open("a"), cluster.open("b")];
    cluster.claim(a, 1n);
    cluster.claim(b, 1n);
    cluster.send("closePresence", { presence: a });
    const { stamp } = cluster.state.grants.get("job")[0];
    cluster.news(b);
    cluster.expire("job", stamp);
    expect([cluster.holder(), cluster.news(b).lost]).toEqual([undefined, [1n]]);
  });

  test("cannot leave the prefix that its presence was opened for", () => {
    const cluster = new Cluster();
    const { presence } = cluster.send(
      "openPresence",
      { holder: "h", ttl: durationFromMs(5000) },
      { actor: "app", prefix: "a/" },
    ).news;
    expect(reasonOf(cluster.claim(presence, 1n, "b/job"))).toBe("INVALID_REQUEST");
    expect(cluster.claim(presence, 1n, "a/job").lease).toBeDefined();
  });
});

describe("a presence", () => {
  test("ends with all its leases and places, none of which passes to itself", () => {
    const cluster = new Cluster();
    const [dead, next] = [cluster.open("dead"), cluster.open("next")];
    for (const claim of [1n, 2n]) cluster.claim(dead, claim);
    cluster.claim(dead, 3n, "other");
    cluster.claim(next, 1n);
    const { epoch } = cluster.state;
    cluster.append({ case: "expiry", value: { presences: [cluster.timed(dead)] } });
    expect([cluster.holder(), cluster.holder("other"), cluster.state.epoch]).toEqual(["next", undefined, epoch + 1n]);
    expect(reasonOf(cluster.send("renewPresence", { presence: dead }))).toBe("PRESENCE_ENDED");
  });

  test.each([
    ["expiry", (cluster, timed) => cluster.append({ case: "expiry", value: { presences: [timed] } })],
    ["closed connection", (cluster, timed) => cluster.batch({ vacate: timed })],
  ])("is untouched by an %s that a later renewal has overtaken", (_, strike) => {
    const cluster = new Cluster();
    const presence = cluster.open();
    for (const claim of [1n, 2n]) cluster.claim(presence, claim);
    const timed = cluster.timed(presence);
    cluster.news(presence);
    strike(cluster, timed);
    expect(cluster.news(presence)).toMatchObject({ waiting: 1, lost: [] });
  });

  test("whose connection closes loses its places and unconfirmed grants, and keeps what it holds", () => {
    const cluster = new Cluster();
    const [other, gone] = [cluster.open("other"), cluster.open("gone")];
    cluster.claim(other, 1n, "busy");
    cluster.claim(other, 2n, "won");
    for (const [at, name] of ["held", "busy", "won"].entries()) cluster.claim(gone, BigInt(at + 1), name);
    cluster.send("dropClaim", { presence: other, claim: 2n });
    cluster.batch({ vacate: cluster.timed(gone) });
    expect(["held", "busy", "won"].map((name) => cluster.holder(name))).toEqual(["gone", "other", undefined]);
    expect(cluster.news(gone)).toMatchObject({ waiting: 0, lost: [2n, 3n] });
  });

  test("does the same after a snapshot as it would have without", () => {
    const [cluster, copy] = [new Cluster(), new Cluster()];
    for (const each of [cluster, copy]) {
      const [a, b] = [each.open("a"), each.open("b")];
      for (const [at, name] of ["z", "y", "x", "w"].entries())
        for (const id of [a, b]) each.claim(id, BigInt(at + 1), name);
      each.run(release("w", each.state.grants.get("w")[0].lease.epoch));
      if (each === copy) copy.state = restored(toPages(copy.state, 2));
      each.send("closePresence", { presence: a });
    }
    const digestOf = ({ state }) => {
      const work = digestState(state, 1000);
      for (let next = work.next(); ; next = work.next()) if (next.done) return next.value;
    };
    expect(digestOf(copy)).toBe(digestOf(cluster));
    expect(copy.news(4n)).toEqual(cluster.news(4n));
    expect(cluster.news(4n).granted).toEqual([4n, 1n, 2n, 3n]);
  });
});

describe("waiters in one entry", () => {
  const two = {
    session: { id: "s", sequence: 1n },
    commands: [acquire("job", "a"), acquire("job", "b")],
    waitMs: 1000n,
  };

  test("have tickets of their own", () => {
    const cluster = new Cluster();
    cluster.run(acquire("job", "holder"));
    const [first, second] = cluster.batch(two);
    expect(second.ticket).toBeGreaterThan(first.ticket);
  });

  test("stop counting once their time is up, although nobody touches their line", () => {
    const cluster = new Cluster();
    cluster.run(acquire("job", "holder"));
    cluster.batch(two);
    cluster.wait(1000);
    expect(cluster.state.shares.waiters.used).toBe(2);
    cluster.append({ case: "comparison", value: {} });
    expect(cluster.state.shares.waiters.used).toBe(0);
  });
});

test("an actor whose share of results is full is refused alone, and can still renew and release", () => {
  const cluster = new Cluster();
  let sequence = 0n;
  const send = (actor, each) =>
    cluster.batch({ origin: { actor }, session: { id: "s", sequence: ++sequence }, commands: [each] });
  const [{ lease }] = send("greedy", acquire("job", "h"));
  cluster.state.shares.results.add("greedy", 0.8 * limits.results);
  expect(reasonOf(send("greedy", acquire("more", "h")))).toBe("OVERLOADED");
  expect(send("modest", acquire("more", "h"))[0].lease).toBeDefined();
  expect(send("greedy", release("job", lease.epoch))[0].lease).toEqual(lease);
});

test("at version 1 a presence command is one that nobody knows", () => {
  const machine = new Machine();
  const result = machine.run(command("openPresence", { holder: "h", ttl: durationFromMs(5000) }));
  expect([reasonOf(result), machine.state.presences.size]).toEqual(["INVALID_REQUEST", 0]);
});

test("another actor can close a presence, and cannot use it", () => {
  const cluster = new Cluster();
  const [presence, other] = [cluster.open(), { actor: "other" }];
  cluster.send("dropClaim", { presence, claim: 1_000_000n }, other);
  expect(reasonOf(cluster.send("renewPresence", { presence }, other))).toBe("PRESENCE_ENDED");
  expect(reasonOf(cluster.send("claim", { presence, claim: 2n, name: "job" }, other))).toBe("PRESENCE_ENDED");
  expect(cluster.claim(presence, 1n).lease).toBeDefined();
  cluster.send("closePresence", { presence }, other);
  expect(cluster.holder()).toBeUndefined();
});

test("a batch of renewals cannot multiply a presence's lost claims, in its answer or in what is kept", () => {
  const cluster = new Cluster();
  const presence = cluster.open();
  for (let claim = 2000n; claim > 0n; claim--) {
    const { epoch } = cluster.claim(presence, claim).lease;
    cluster.send("release", { name: "job", epoch });
  }
  const commands = Array(1024).fill(command("renewPresence", { presence }));
  const results = cluster.batch({ origin: { actor: "app" }, session: { id: "s", sequence: 1n }, commands });
  expect(results.flatMap(({ news }) => news?.lost ?? [])).toHaveLength(16 * limits.claimsInNews);
  expect(results[0].news.lost[0]).toBe(977n);
  expect(reasonOf(results.at(-1))).toBe("OVERLOADED");
  expect(cluster.state.shares.results.used).toBe(1 + 1024 + limits.newsWeight);
  const copy = restored(toPages(cluster.state));
  expect([...copy.presences.get(presence).lost]).toEqual([...cluster.state.presences.get(presence).lost]);
  expect(copy.shares.results.used).toBe(cluster.state.shares.results.used);
});
