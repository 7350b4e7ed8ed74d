import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sharedCluster } from "../harness/vitest.ts";
import { history, reason } from "../roster/support.ts";

const shared = sharedCluster({ nodes: 1 });

it("changes only the settings that are given, under a new roster version and with a record", async () => {
  const cluster = shared();
  const before = (await cluster.json("policy", "get")).json;
  expect(before.policy).toMatchObject({ promotion: "PROMOTION_AUTOMATIC", targetVoters: 5, join: "JOIN_MODE_OPEN" });
  const tried = await cluster.cli("policy", "set", "--target-voters", "3", "--join", "open", "--dry-run");
  expect(tried.stdout).toMatch(/\nSETTING +NOW +AFTER\ntarget-voters +5 +3\n$/);
  await cluster.cli("policy", "set", "--target-voters", "3", "--replace-failed-after", "1m30s");
  expect((await cluster.json("policy", "get")).json).toEqual({
    policy: { ...before.policy, targetVoters: 3, replaceFailedAfter: "90s" },
    rosterVersion: String(Number(before.rosterVersion) + 1),
  });
  expect((await history(cluster)).at(-1)).toMatchObject({ command: "policy", actor: "admin" });
  await cluster.cli("policy", "set", "--replace-failed-after", "off");
  expect((await cluster.cli("policy", "get")).stdout).toMatch(/target-voters +3\n.*replace-failed-after +off\n/s);
});

it.each([
  ["--target-voters", "0", 1, "from 1 to 9"],
  ["--target-voters", "10", 1, "from 1 to 9"],
  ["--replace-failed-after", "9s", 1, "10 s"],
  ["--promotion", "sometimes", 2, "automatic, manual"],
])("refuses %s %s with the cause", async (flag, value, status, cause) => {
  const { rosterVersion } = await shared().status();
  expect(await shared().cli("policy", "set", flag, value)).toMatchObject({
    status,
    stderr: expect.stringContaining(cause),
  });
  expect((await shared().status()).rosterVersion).toBe(rosterVersion);
});

it("refuses an unknown mode from a generated client", async () => {
  expect(await reason(shared().client.membership.setPolicy({ policy: { promotion: 7 } }))).toBe("INVALID_REQUEST");
});

it("serves a static roster with no nodes, refuses every change, and refuses a bad file", async () => {
  const cluster = shared();
  const [file, address] = [join(cluster.dir, "roster.json"), await cluster.ports.take()];
  const authority = cluster.local.defineAuthority("static", address, [], undefined, {
    args: ["--static-roster", file],
  });
  const peers = [{ id: "east", address: await cluster.ports.take() }];
  writeFileSync(file, JSON.stringify([{ ...peers[0], nonvoter: true }]));
  await expect(authority.start()).rejects.toThrow(/roster\.json.*nonvoter/);

  writeFileSync(file, JSON.stringify(peers));
  await authority.start();
  const url = ["--url", `http://${address}`];
  expect((await cluster.cli("status", "--wait-healthy", ...url)).stdout).toMatch(/static, 1 voter.*east +voter/s);
  expect((await cluster.json("member", "remove", "east", ...url)).json.reason).toBe("STATIC_ROSTER");
  expect((await cluster.json("bootstrap", ...url)).json.reason).toBe("STATIC_ROSTER");
});
