import { Health, Role } from "@quorate/api/v1/roster";
import { beforeEach, expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { followers, history, manual, reason, untilHealth, untilNotice, write } from "./support.ts";

const shared = sharedCluster({ policy: manual });
const api = () => shared().client.membership;
const nodes = () => ["n1", "n2", "n3"].map((name) => shared().process(name));

beforeEach(async () => {
  await Promise.all(shared().local.processes.map((each) => each.running || each.start()));
  await eventually(async () => (await shared().status()).failureTolerance === 1);
});

it("shows a dead voter as unreachable, keeps it, and refuses a change that would lose the quorum", async () => {
  const cluster = shared();
  const { rosterVersion } = await cluster.status();
  const [dead, alive] = await followers(cluster);
  await dead.kill();
  expect(await reason(api().removeMember({ name: alive.name }))).toBe("QUORUM_AT_RISK");
  expect(await reason(api().demoteMember({ name: alive.name, dryRun: true }))).toBe("QUORUM_AT_RISK");
  await write(cluster);

  expect(await untilHealth(cluster, dead.name, Health.UNREACHABLE)).toMatchObject({ role: Role.VOTER });
  expect(await cluster.status()).toMatchObject({ rosterVersion, failureTolerance: 0, quorumLost: false });
  const { status, stderr } = await cluster.cli("status", "--wait-healthy", "--timeout", "1s");
  expect([status, stderr]).toEqual([1, expect.stringContaining(`${dead.name} is not healthy (unreachable)`)]);
});

it("answers with a stale status, and commits nothing, without a quorum", async () => {
  const cluster = shared();
  const before = await cluster.status();
  await Promise.all((await followers(cluster)).map((node) => node.kill()));
  await eventually(async () => expect(await api().getStatus({})).toMatchObject({ stale: true, quorumLost: true }));
  expect((await api().getStatus({})).members.map(({ name }) => name)).toEqual(["n1", "n2", "n3"]);
  expect((await cluster.cli("status")).stdout).toMatch(/^STALE .*the quorum is lost/s);

  const { status, json } = await cluster.json("member", "remove", "n3", "--timeout", "2s");
  expect([status, json.code, json.reason]).toEqual([1, "unavailable", "NO_LEADER"]);
  await Promise.all(nodes().map((node) => node.running || node.start()));
  expect((await cluster.status()).rosterVersion).toBe(before.rosterVersion);
});

it("gives a retry its first receipt after a failover, and refuses the key for another command", async () => {
  const request = { name: "n2", zone: "east", idempotencyKey: "once" };
  const { receipt } = await api().updateMember(request);
  await api().updateMember({ name: "n2", zone: "west" });
  await (await shared().leader()).kill();

  expect((await api().updateMember(request)).receipt).toEqual(receipt);
  expect((await shared().member("n2")).zone).toBe("west");
  expect(await reason(api().updateMember({ ...request, zone: "north" }))).toBe("IDEMPOTENCY_KEY_REUSED");
});

it("has the same roster, history and receipts on every node after kill -9 of every process", async () => {
  const cluster = shared();
  const request = { name: "n3", zone: "south", idempotencyKey: "durable" };
  const { receipt } = await api().updateMember(request);
  const roster = ({ clusterId, rosterVersion, policy, members }) => ({
    clusterId,
    rosterVersion,
    policy,
    members: members.map(({ name, address, role, zone, diskId }) => ({ name, address, role, zone, diskId })),
  });
  const before = [roster(await cluster.status()), await history(cluster)];

  await Promise.all(cluster.local.processes.map((each) => each.kill()));
  await Promise.all(cluster.local.processes.map((each) => each.start()));
  expect([roster(await cluster.status()), await history(cluster)]).toEqual(before);
  expect((await api().updateMember(request)).receipt).toEqual(receipt);
  const current = (notice) => notice.roster?.version === receipt.rosterVersion;
  const [first, ...others] = await Promise.all(nodes().map((node) => untilNotice(cluster, node, current)));
  for (const other of others) expect(other.roster).toEqual(first.roster);
});

it("commits while the sink is down, and the sink then catches up with no gap", async () => {
  const cluster = shared();
  await cluster.sink.kill();
  const { receipt } = await api().updateMember({ name: "n1", zone: "north" });
  await cluster.sink.start();
  const records = await history(cluster);
  expect(records.map(({ sequence }) => Number(sequence))).toEqual(records.map((_, index) => index + 1));
  expect(records.at(-1)).toMatchObject({ command: "update", index: receipt.index, traceId: receipt.traceId });
});

it("streams every roster version and leader change, and resumes by version", async () => {
  const cluster = shared();
  const { rosterVersion: afterVersion, leader } = await cluster.status();
  for (const zone of ["a", "b", "c"]) await api().updateMember({ name: "n1", zone });
  const versions = new Set();
  for await (const { status } of api().watchStatus({ afterVersion })) {
    versions.add(status.rosterVersion - afterVersion);
    if (versions.size === 3) await cluster.process(leader).kill();
    if (!status.stale && status.leader && status.leader !== leader && versions.size === 3) break;
  }
  expect([...versions]).toEqual([1n, 2n, 3n]);
});

it("finds the cluster from one node of it, and warns that one is too few", async () => {
  const cluster = shared();
  const [[follower], address] = [await followers(cluster), await cluster.ports.take()];
  await cluster.adopt(cluster.local.defineAuthority("narrow", address, [follower.address])).start();
  const { membership } = cluster.local.connect([`http://${address}`]);
  await eventually(async () => {
    expect(await membership.getStatus({})).toMatchObject({
      stale: false,
      warnings: [expect.stringContaining("--nodes")],
    });
  });
  expect((await cluster.status()).warnings).toEqual([]);
});
