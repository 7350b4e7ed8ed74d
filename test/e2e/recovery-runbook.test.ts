import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parsePeers } from "@quorate/policy";
import { expect, it } from "vitest";
import { bundlePath, eventually, repositoryRoot, testCluster } from "./harness/vitest.ts";
import { assign, expectAuditIntact, keysOf, recovered, repoint, settle } from "./testing/recovery.ts";

const runbook = readFileSync(join(repositoryRoot, "docs/recovery.md"), "utf8");
const blocks = (language) =>
  [...runbook.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);

it("the runbook's peers file is valid", () => {
  expect(parsePeers(blocks("json")[0], "peers.json").map(({ nonVoter }) => nonVoter)).toEqual([false, true]);
});

it("the runbook's commands work as written", async () => {
  const cluster = await testCluster({ nodes: 5 });
  const [n1, oldN2, ...gone] = [1, 2, 3, 4, 5].map((number) => cluster.process(`n${number}`));
  const [n2, n6, n7] = [await cluster.defineNode("n2"), await cluster.defineNode("n6"), await cluster.defineNode("n7")];
  // A schedule never ends, and has its own test in oncall/backups.test.ts.
  const scripts = blocks("sh").filter((script) => !script.includes("--every"));

  /** Runs the next block. Only its addresses are replaced: 10.0.N.7:7401 is the one of node N. */
  async function next(): Promise<string> {
    const script = scripts
      .shift()
      .replace(/10\.0\.(\d)\.7:7401/g, (_, number) => cluster.process(`n${number}`).address);
    const prelude = `quorate() { "${process.execPath}" "${bundlePath()}" "$@"; }\n`;
    const env = { PATH: process.env.PATH, QUORATE_URL: cluster.url, QUORATE_TOKEN: cluster.token };
    return (await promisify(execFile)("sh", ["-ec", prelude + script], { cwd: cluster.dir, env })).stdout;
  }

  await assign(cluster, ["orphan"], "n3");
  await settle(cluster);
  await Promise.all(gone.map((node) => node.wipe()));
  await eventually(async () => (await cluster.client.membership.getStatus({})).quorumLost);
  expect(await next()).toMatch(/docs\/recovery\.md/);

  await Promise.all([n1.stop(), oldN2.stop()]);
  await next();
  expect(await next()).toMatch(/Furthest: n[12].*May be lost.*n3 is home to 1 key/s);
  expect(await next()).toMatch(/Dry run.*before-recovery-1\.db.*Start n1.*Start n2/s);
  await Promise.all([n1.start(), n2.start()]);
  await recovered(cluster, [n1, n2]);
  expect(await next()).toMatch(/chain is intact.*Recovery at/s);
  await next();
  expect((await cluster.status()).leasesPaused).toBe(false);
  await n6.start();
  await next();
  await eventually(async () => (await cluster.voters()).join() === "n1,n2,n6");
  expect((await cluster.client.ownership.getKey({ key: "orphan" })).ownership.home).toBe("n1");

  await next();
  await Promise.all([n1.wipe(), n2.wipe(), n6.wipe()]);
  await next();
  await Promise.all([n7.start(), repoint(cluster, [n7])]);
  await recovered(cluster, [n7]);
  expect(await keysOf(cluster)).toEqual(["orphan"]);
  await expectAuditIntact(cluster, 2);
  expect(scripts).toEqual([]);
}, 240_000);
