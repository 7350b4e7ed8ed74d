import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { Outcome } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { followers, reason, untilHealth, untilNotice, write } from "./support.ts";

// At its target, so that a reseat shows that the floor does not block it.
const shared = sharedCluster({ policy: { targetVoters: 3 }, audit: false });
const api = () => shared().client.membership;

async function expectNoQuorumWithout(node) {
  await node.kill();
  await eventually(async () => (await api().getStatus({})).stale);
  expect(await reason(api().updateMember({ name: "n1", zone: "x" }, { timeoutMs: 3000 }))).toBe("NO_LEADER");
  await node.start();
}

it("does not count a wrong process at a member's address, and leaves that process untouched", async () => {
  const cluster = shared();
  const [member, other] = await followers(cluster);
  await member.kill();
  const impostor = await cluster.startNode("impostor", { address: member.address });
  expect((await untilHealth(cluster, member.name, Health.WRONG_IDENTITY)).problem).toContain("impostor");
  await expectNoQuorumWithout(other);

  const notice = await untilNotice(cluster, impostor, () => true);
  expect(notice).toMatchObject({ term: 0n, profile: { identity: { clusterId: "" } } });
  await impostor.kill();
  await member.start();
  await untilHealth(cluster, member.name, Health.HEALTHY);
});

it("gives a wiped voter no vote until it is reseated", async () => {
  const cluster = shared();
  const [wiped, other] = await followers(cluster);
  const { diskId } = await cluster.member(wiped.name);
  await wiped.wipe();
  await wiped.start();
  expect(await untilHealth(cluster, wiped.name, Health.DISK_LOST)).toMatchObject({ role: Role.VOTER, diskId });
  expect((await cluster.cli("status")).stdout).toContain(`quorate member reseat ${wiped.name}`);
  await expectNoQuorumWithout(other);

  const { status, json } = await cluster.json("member", "reseat", wiped.name);
  expect([status, json.receipt.newVoters]).toEqual([0, ["n1", "n2", "n3"]]);
  const reseated = await untilHealth(cluster, wiped.name, Health.HEALTHY);
  expect(reseated).toMatchObject({ role: Role.VOTER, held: false });
  expect(reseated.diskId).not.toBe(diskId);
  expect((await api().reseatMember({ name: wiped.name })).receipt.outcome).toBe(Outcome.NO_CHANGE);

  await other.kill();
  await write(cluster);
  await other.start();
  await untilHealth(cluster, other.name, Health.HEALTHY);
});

it("gives a voter whose disk was rolled back no vote until it is reseated", async () => {
  const cluster = shared();
  const [node, other] = await followers(cluster);
  const copy = join(cluster.dir, "copy");
  await node.stop();
  await cp(node.dataDir, copy, { recursive: true });
  await node.start();
  await write(cluster);
  await eventually(async () =>
    expect(await cluster.member(node.name)).toMatchObject({ health: Health.HEALTHY, lag: 0n }),
  );

  await node.kill();
  await rm(node.dataDir, { recursive: true });
  await cp(copy, node.dataDir, { recursive: true });
  await node.start();
  expect((await untilHealth(cluster, node.name, Health.DISK_LOST)).problem).toContain("reseat");
  await expectNoQuorumWithout(other);

  await api().reseatMember({ name: node.name });
  expect(await untilHealth(cluster, node.name, Health.HEALTHY)).toMatchObject({ role: Role.VOTER });
});

it("reseats a lost voter at a new address", async () => {
  const cluster = shared();
  const [lost] = await followers(cluster);
  await lost.wipe();
  const { name, address } = await cluster.startNode(lost.name);
  await api().reseatMember({ name, address });
  expect(await untilHealth(cluster, name, Health.HEALTHY)).toMatchObject({ role: Role.VOTER, address });
});

it("refuses a locked or foreign data directory and a port in use, in one line", async () => {
  const cluster = shared();
  const [[node], free] = [await followers(cluster), await cluster.ports.take()];
  async function serve(name, listen, dataDir) {
    const flags = ["--name", name, "--listen", listen, "--data-dir", dataDir];
    const credentials = join(cluster.local.credentials, "node");
    const { status, stderr } = await cluster.cli("serve", "node", ...flags, "--credentials", credentials);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: [^\n]+\n$/)]);
    return stderr;
  }
  expect(await serve(node.name, free, node.dataDir)).toMatch(/in use|locked|another process/);
  expect(await serve("new", node.address, join(cluster.dir, "new"))).toContain(`cannot listen on ${node.address}`);
  await node.stop();
  expect(await serve("new", free, node.dataDir)).toContain(node.name);
  await node.start();
  await untilHealth(cluster, node.name, Health.HEALTHY);
});
