import { Health } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { followers, history, reason, untilHealth, write } from "./support.ts";

const shared = sharedCluster({ nodes: 3, policy: { targetVoters: 3 } });
const leader = async () => (await shared().status()).leader;

async function untilAllHealthy() {
  for (const name of ["n1", "n2", "n3"]) await untilHealth(shared(), name, Health.HEALTHY);
}

it("gates a reboot: leadership has moved when maintenance is granted, and a second is refused", async () => {
  const cluster = shared();
  const [first, [second]] = [await cluster.leader(), await followers(cluster)];
  const maintain = ({ name }) => cluster.json("member", "maintain", name, "--for", "1h");
  expect((await maintain(first)).status).toBe(0);
  expect(await leader()).not.toBe(first.name);
  expect((await cluster.cli("status")).stdout).toMatch(
    new RegExp(`${first.name} +voter \\(maintenance\\).*until 2`, "s"),
  );
  expect((await maintain(second)).json.reason).toBe("QUORUM_AT_RISK");
  expect(await reason(cluster.client.membership.transferLeadership({ name: first.name }))).toBe("NEVER_LEADS");

  const metrics = await cluster.ports.take();
  await first.kill();
  await untilHealth(cluster, first.name, Health.UNREACHABLE);
  expect((await cluster.cli("member", "resume", first.name)).status).toBe(0);
  expect((await maintain(second)).json.reason).toBe("QUORUM_AT_RISK");
  await first.start(["--metrics-listen", metrics]);
  await untilAllHealthy();
  expect((await maintain(second)).status).toBe(0);
  await eventually(async () => {
    const scraped = await (await fetch(`http://${metrics}/metrics`)).text();
    expect(scraped.match(/(?<=^quorate_member_maintenance{member=")\w+(?=".* 1$)/gm)).toEqual([second.name]);
  });

  await cluster.client.membership.maintainMember({ name: second.name, duration: { seconds: 1n } });
  await eventually(async () => !(await cluster.member(second.name)).maintenanceUntil);
  expect((await history(cluster)).at(-1)).toMatchObject({
    actor: "system:autopilot",
    command: "resume",
    target: second.name,
  });
});

it("takes leadership from a voter that is marked never-lead, and keeps one voter that may lead", async () => {
  const cluster = shared();
  const [marked, [second, third]] = [await leader(), await followers(cluster)];
  expect((await cluster.cli("member", "update", marked, "--never-lead")).status).toBe(0);
  await eventually(async () => (await leader()) !== marked);
  expect((await cluster.json("leader", "transfer", marked)).json.reason).toBe("NEVER_LEADS");
  await cluster.client.membership.updateMember({ name: second.name, neverLead: true });
  expect((await cluster.json("member", "update", third.name, "--never-lead")).json.reason).toBe("NEVER_LEADS");
  await eventually(async () => (await leader()) === third.name);
  expect((await cluster.cli("member", "update", second.name, "--no-never-lead")).status).toBe(0);
});

it("lets a never-lead voter win when only it has the whole log, and then has it hand over", async () => {
  const cluster = shared();
  const { members } = await cluster.status();
  const marked = members.find(({ neverLead }) => neverLead).name;
  const ahead = await cluster.leader();
  const behind = (await followers(cluster)).find(({ name }) => name !== marked);
  await behind.kill();
  await write(cluster);
  await cluster.client.ownership.assignKey({ key: "last", home: marked });
  await ahead.kill();
  await behind.start();
  await eventually(async () => (await leader()) === behind.name);
  expect((await cluster.client.ownership.getKey({ key: "last" })).ownership.home).toBe(marked);
  await eventually(async () => {
    const detail = `from ${marked}, which never leads`;
    expect((await history(cluster)).at(-1)).toMatchObject({ command: "transfer", target: behind.name, detail });
  });
});
