import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Reason } from "@quorate/api/v1/errors";
import { CommandSchema, ListKeysRequestSchema, ListLeasesRequestSchema, QuerySchema } from "@quorate/api/v1/ownership";
import { Health, Promotion } from "@quorate/api/v1/roster";
import { limits } from "@quorate/state";
import { expect, it } from "vitest";
import { command } from "../load/commands.ts";
import { play } from "./stage.ts";

const ask = (stage, send, timeoutMs = 3000) => stage.load.call("client", send, { timeoutMs });
const status = async (stage) => (await ask(stage, (authority, caller) => authority.status(caller))).value;
const holderOf = (stage) => stage.state.grants.get("job")?.[0].lease.holder;

/** The holder of the lease that was granted, or the reason. */
async function acquire(stage, holder, ttlMs, waitMs = 0) {
  const fields = { name: "job", holder, ttl: durationFromMs(ttlMs), wait: waitMs > 0 };
  const request = create(CommandSchema, { kind: { case: "acquire", value: fields } });
  const send = (authority, caller) => authority.write(request, caller);
  const { value, refusal } = await ask(stage, send, waitMs || 3000);
  return refusal ? Reason[refusal.reason] : value.lease.holder;
}

/** Collects the roster versions that a watch gives, and the reason if it ends. */
function watchVersions({ world }, afterVersion) {
  const [gateway] = world.gateways;
  const seen = [];
  const follow = async () => {
    const updates = gateway.authority.watchStatus(afterVersion, world.caller(gateway, "admin", 0));
    for await (const { value, refusal } of updates) {
      const item = refusal ? Reason[refusal.reason] : value.rosterVersion;
      if (item !== seen.at(-1)) seen.push(item);
    }
  };
  world.spawn(follow());
  return seen;
}

/** Stops every node, and starts this one alone with a peers file. */
async function recoverAlone(stage, name) {
  const survivor = stage.host(name);
  for (const host of stage.world.hosts) host.crash();
  stage.load.referee.expectRecoveryFrom(survivor.platter);
  survivor.platter.peersFile = JSON.stringify([{ id: name, address: survivor.address }]);
  survivor.start();
  await stage.eventually(() => stage.leader === name);
}

it("does not count a voter that needs a snapshot toward a change's quorum, until it has installed it", () =>
  play({ voters: 3, settings: { snapshotLogBytes: 8000 } }, async (stage) => {
    const n3 = stage.host("n3");
    n3.crash();
    while (stage.log("n1").start.index <= n3.platter.last.index) await stage.write(0).then(() => stage.world.sleep(10));
    stage.world.network.filter = ({ body }) => body.case === "chunk";
    n3.start();
    await stage.world.sleep(500);
    expect(await stage.member("n3")).toMatchObject({ health: Health.CATCHING_UP, problem: "receiving a snapshot" });
    expect(await stage.run("remove", { name: "n2" })).toBe("QUORUM_AT_RISK");
    expect(await stage.write()).toBe(true);
    stage.drop();
    await stage.eventually(() => n3.replica.applied >= stage.log("n1").lastIndex);
    expect(await stage.run("remove", { name: "n2" })).toBe("COMMITTED");
  }));

it("gives a dry run the refusal of the leader's guards, and appends nothing for one that would pass", () =>
  play({ voters: 3 }, async (stage) => {
    const { lastIndex } = stage.log("n1");
    const dryRun = (name) =>
      ask(stage, (authority, caller) => authority.change(command("remove", { name, dryRun: true }), caller));
    stage.host("n3").crash();
    expect(Reason[(await dryRun("n2")).refusal.reason]).toBe("QUORUM_AT_RISK");
    expect((await dryRun("n3")).value).toEqual({ effect: expect.objectContaining({ newVoters: ["n1", "n2"] }) });
    expect(stage.log("n1").lastIndex).toBe(lastIndex);
  }));

it("holds only the first step of a replacement to the expected version, also when it is resumed", () =>
  play({ voters: 3, blank: 1 }, async (stage) => {
    const n4 = stage.host("n4");
    const { version } = stage.state.roster;
    const fields = { oldName: "n3", newName: "n4", address: n4.address, idempotencyKey: "the key" };
    const replace = (expectedVersion) =>
      ask(stage, (authority, caller) => authority.change(command("replace", { ...fields, expectedVersion }), caller));
    n4.crash();
    expect(Reason[(await replace(version - 1n)).refusal.reason]).toBe("STALE_ROSTER");
    expect(Reason[(await replace(version)).refusal.reason]).toBe("LEARNER_NOT_READY");
    n4.start();
    const { receipt } = (await replace(version)).value;
    expect(receipt).toMatchObject({ rosterVersion: version + 2n, newVoters: ["n1", "n2", "n4"] });
  }));

it("refuses to remove a member whose first key is in the log but not yet committed", () =>
  play({ voters: 3 }, async (stage) => {
    const { lastIndex } = stage.log("n1");
    for (const name of ["n2", "n3"]) stage.host(name).diskMs = 150;
    const removal = stage.run("remove", { name: "n1" });
    const { role } = stage.host("n1").replica.raft.state;
    const { round } = role;
    // The first round confirms what the authority reviews, and the second is the leader's own guard.
    await stage.eventually(() => role.round >= round + 2, 1000, 0.1);
    const written = stage.write();
    expect([await removal, await written]).toEqual(["MEMBER_OWNS_KEYS", true]);
    expect(stage.log("n1").lastIndex).toBe(lastIndex + 1);
  }));

it("shows each member's software version, and the transition in flight", () =>
  play({ voters: 3, learners: 1 }, async (stage) => {
    expect((await status(stage)).members.map((member) => member.softwareVersion)).toEqual(Array(4).fill("current"));
    const { lastIndex } = stage.log("n1");
    stage.drop((message) => message.kind === "ack" && message.index > lastIndex);
    const promoted = stage.run("promote", { name: "n4" });
    await stage.eventually(() => stage.log("n1").lastIndex > lastIndex, 1000, 1);
    expect((await status(stage)).transition).toMatchObject({ command: "promote", target: "n4", actor: "admin" });
    stage.drop();
    await promoted;
    expect((await status(stage)).transition).toBeUndefined();
  }));

it("resumes a status watch from the oldest version kept with no gap, and says when a version is gone", () =>
  play({ voters: 1 }, async (stage) => {
    for (let at = 0; at <= limits.rosters; at++) await stage.run("update", { name: "n1", zone: `zone${at}` });
    const before = stage.state.roster.version - BigInt(limits.rosters);
    const [resumed, tooOld] = [watchVersions(stage, before), watchVersions(stage, before - 1n)];
    await stage.world.sleep(100);
    await stage.run("update", { name: "n1", zone: "last" });
    await stage.world.sleep(100);
    expect(resumed).toEqual(Array.from({ length: limits.rosters + 1 }, (_, at) => before + BigInt(at + 1)));
    expect(tooOld).toEqual(["REVISION_COMPACTED"]);
  }));

it("serves stale reads and lists without a quorum, and no linearizable ones", () =>
  play({ voters: 3 }, async (stage) => {
    await stage.write();
    await acquire(stage, "a", 60_000);
    await stage.world.sleep(300);
    for (const name of ["n1", "n2"]) stage.host(name).crash();
    const queries = [create(QuerySchema, { kind: { case: "key", value: "key0" } })];
    const readAll = (stale) =>
      Promise.all([
        ask(stage, (authority, caller) => authority.read(queries, stale, caller)),
        ask(stage, (authority, caller) => authority.listKeys(create(ListKeysRequestSchema, { stale }), caller)),
        ask(stage, (authority, caller) => authority.listLeases(create(ListLeasesRequestSchema, { stale }), caller)),
      ]);
    expect((await readAll(false)).map(({ refusal }) => Reason[refusal.reason])).toEqual(Array(3).fill("NO_LEADER"));
    expect((await readAll(true)).map(({ value }) => value)).toMatchObject([
      [{ ownership: { home: "n1" } }],
      { ownerships: [{ key: "key0" }] },
      { leases: [{ holder: "a" }] },
    ]);
  }));

it("gives a lease what is left of its time under a new leader, and keeps the order of its line", () =>
  play({ voters: 3 }, async (stage) => {
    await acquire(stage, "a", 5000);
    const served = [];
    for (const holder of ["d", "b", "c"]) {
      stage.world.spawn(acquire(stage, holder, 1000, 30_000).then((outcome) => served.push(outcome)));
      await stage.world.sleep(1000);
    }
    stage.host("n1").crash();
    await stage.world.sleep(1900);
    expect(holderOf(stage)).toBe("a");
    await stage.eventually(() => holderOf(stage) !== "a", 1500);
    await stage.eventually(() => served.length === 3);
    expect(served).toEqual(["d", "b", "c"]);
  }));

it("keeps leadership away from the preferred zone while its voter keeps failing", () =>
  play({ voters: 3 }, async (stage) => {
    const { term } = stage;
    const n2 = stage.host("n2");
    n2.crash();
    await stage.run("policy", { policy: { preferredLeaderZone: n2.zone } });
    for (let round = 0; round < 4; round++) {
      await stage.world.sleep(500);
      n2.start();
      await stage.world.sleep(3000);
      n2.crash();
    }
    expect(stage.term).toBe(term);
    n2.start();
    await stage.eventually(() => stage.leader === "n2");
  }));

it("grants no lease after a recovery until the longest one has run out, and then serves the line", () =>
  play({ voters: 3, policy: { promotion: Promotion.MANUAL, maxLeaseTtl: durationFromMs(8000) } }, async (stage) => {
    await recoverAlone(stage, "n1");
    const recoveredAt = stage.world.now;
    expect(await acquire(stage, "a", 1000)).toBe("LEASE_HELD");
    expect(await acquire(stage, "b", 1000, 20_000)).toBe("b");
    expect(stage.world.now - recoveredAt).toBeGreaterThan(7950);
  }));

it("lets the operator end the pause in leases, and remove an omitted home of keys only with an heir", () =>
  play({ voters: 3 }, async (stage) => {
    await stage.write();
    await stage.world.sleep(300);
    await recoverAlone(stage, "n2");
    expect(await stage.run("resume-leases")).toBe("COMMITTED");
    expect(await acquire(stage, "a", 1000)).toBe("a");
    expect(await stage.member("n1")).toMatchObject({ address: "", held: true, keys: 1n });
    expect(await stage.run("remove", { name: "n1" })).toBe("MEMBER_OWNS_KEYS");
    expect(await stage.run("remove", { name: "n1", keysTo: "n2" })).toBe("COMMITTED");
    expect(stage.state.keys.get("key0").home).toBe("n2");
  }));

it("keeps an omitted member out for good once it has met the new generation, and reads nothing from it", () =>
  play({ voters: 3 }, async (stage) => {
    const n3 = stage.host("n3");
    await recoverAlone(stage, "n1");
    const { generation } = await status(stage);
    n3.start();
    await stage.eventually(() => n3.platter.identity.supersededBy === generation);
    for (const host of stage.world.hosts) host.crash();
    n3.start();
    await stage.world.sleep(1000);
    expect(n3.replica.serving).toBe(false);
    const request = create(ListKeysRequestSchema, { stale: true });
    const { refusal } = await ask(stage, (authority, caller) => authority.listKeys(request, caller));
    expect(Reason[refusal.reason]).toBe("NO_LEADER");
  }));

it("lets no authority that has seen the new generation use an old majority that still runs", () =>
  play({ voters: 3 }, async (stage) => {
    await recoverAlone(stage, "n1");
    await stage.world.sleep(1000);
    stage.host("n1").crash();
    for (const name of ["n2", "n3"]) stage.host(name).start();
    await stage.eventually(() => ["n2", "n3"].some((name) => stage.host(name).replica?.current));
    const { refusal } = await ask(stage, (authority, caller) =>
      authority.listKeys(create(ListKeysRequestSchema), caller),
    );
    expect(Reason[refusal.reason]).toBe("CLUSTER_LOST");
  }));
