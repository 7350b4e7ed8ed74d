import { once } from "node:events";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Receipt } from "@quorate/api/v1/membership";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { repeat } from "../../bench/load.ts";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { post } from "../testing/access.ts";
import {
  activate,
  button,
  commit,
  expectAccessible,
  inBrowser,
  press,
  preview,
  shows,
  table,
  visit,
} from "./support.ts";

const html = "<img src=x onerror=alert(1)>";
const long = "x".repeat(63);
const bytes = (text) => new TextEncoder().encode(text);
const ttl = durationFromMs(300_000);

inBrowser("the console's pages", (open) => {
  const shared = sharedCluster({ nodes: 4, voters: 3, policy: { targetVoters: 3 } });
  let replacement: Receipt;

  beforeAll(async () => {
    const { membership, ownership, tokens } = shared().client;
    replacement = (await membership.replaceMember({ oldName: "n3", newName: "n4" })).receipt;
    await membership.addMember({ name: long, address: await shared().ports.take(), zone: long });
    await ownership.assignKey({ key: html, home: "n1" });
    await ownership.assignKey({ key: `long/${"x".repeat(300)}`, home: "n1" });
    await ownership.acquireLease({ name: html, holder: "<b>me</b>", ttl, value: bytes(html) });
    await ownership.putRecord({ name: html, value: bytes(html.repeat(100)) });
    await ownership.putRecord({ name: "binary", value: new Uint8Array([0xff, 0]) });
    await tokens.createToken({ name: long, scopes: ["ownership:read"], prefix: html });
  });

  /** A worker that keeps what it is given until the test ends. */
  function work(group, member, partitions) {
    const stop = new AbortController();
    const running = shared()
      .client.group(group, { partitions, member, ttl: 30_000, signal: stop.signal })
      .run(({ signal }) => signal.aborted || once(signal, "abort"));
    onTestFinished(() => {
      stop.abort();
      return running;
    });
  }

  test.each([
    ["wide", { viewport: { width: 1200, height: 800 } }],
    ["on a phone, in the dark", { viewport: { width: 360, height: 700 }, colorScheme: "dark" }],
  ])("each is reached by keyboard, accessible, and shows users' text as text: %s", async (_, options) => {
    work(html, "<b>me</b>", 8);
    const page = await open(shared(), options);
    async function check(content) {
      await shows(page.getByRole("main"), content);
      await eventually(async () => (await page.getByText("Loading…").count()) === 0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), content).toBe(options.viewport.width);
      expect(await page.locator("main img, main bdi > *").count()).toBe(0);
      await expectAccessible(page);
    }
    for (const [name, content] of [
      ["Checks", "does not answer"],
      ["History", "bootstrap"],
      ["Ownership", "<b>me</b>"],
      ["Groups", html],
      [html, "<b>me</b>"],
      ["Usage", "open calls"],
      ["Tokens", html],
      ["Cluster", long],
      ["Edit policy", "Target voters"],
      ["Preview", "This was a dry run"],
    ]) {
      await activate(page, name);
      await check(content);
    }
    await page.goto(`${shared().url}/docs/recovery.html`);
    await check("Is this a recovery?");
  });

  test("history is found by an incoming member or an upper-case trace ID, and its filters live in the URL", async () => {
    const page = await open(shared(), { hash: "#history?subject=N4&command=replace" });
    await shows(table(page, "Audit records"), "swapped for n4");
    expect(await page.getByLabel("Command").inputValue()).toBe("replace");
    await press(page, "Clear");
    await page.getByLabel("Trace ID").fill(replacement.traceId.slice(0, 8));
    await press(page, "Search");
    await shows(page.getByRole("alert"), "A trace ID has 32 hex digits");
    await page.getByLabel("Trace ID").fill(replacement.traceId.toUpperCase());
    await press(page, "Search");
    await page.reload();
    await shows(table(page, "Audit records"), "swapped for n4");
    expect(await table(page, "Audit records").textContent()).not.toContain("bootstrap");
  });

  test("the timeline outlasts a thousand commits that change no voter", async () => {
    const { membership } = shared().client;
    await repeat(
      (count) => membership.setPolicy({ policy: { maxKeys: 900_000 + count } }),
      1,
      (count) => count < 1001,
    );
    const page = await open(shared(), { hash: "#history" });
    await shows(table(page, "Who voted when"), /bootstrap.*replace n3/);
  });

  test("100,000 keys are paged: no page is skipped, the place is kept, and the rows are live", async () => {
    const { membership, ownership } = shared().client;
    const keyAt = (count) => `many/${String(count).padStart(6, "0")}`;
    await repeat(
      (count) => ownership.assignKey({ key: keyAt(count), home: "n1" }),
      1024,
      (count) => count < 100_000,
    );
    const page = await open(shared(), { hash: "#ownership?prefix=many/" });
    const keys = table(page, "Keys");
    const pager = page.getByRole("navigation", { name: "Pages of keys" });
    await shows(keys, keyAt(0));
    let release: (value?: unknown) => void;
    const gate = new Promise((resolve) => {
      release = resolve;
    });
    await page.route("**/ListKeys", (route) => gate.then(() => route.continue()));
    await button(pager, "Next").dblclick();
    release();
    await shows(keys, keyAt(25));
    await shows(pager, "Page 2");
    await press(pager, "Next");
    await shows(keys, keyAt(50));
    await membership.updateMember({ name: "n2", zone: "elsewhere" });
    await ownership.transferKey({ key: keyAt(50), home: "n2" });
    await shows(keys.getByRole("row"), `${keyAt(50)}n2`);
    await shows(pager, "Page 3");
    expect(await keys.getByRole("row").count()).toBe(26);
  });

  test("a lease shows its value, time and line, and is revoked", async () => {
    const { ownership } = shared().client;
    await ownership.acquireLease({ name: "job", holder: "first", ttl, value: bytes("10.0.0.1") });
    const waiting = ownership.acquireLease({ name: "job", holder: "second", ttl, wait: true }, { timeoutMs: 60_000 });
    const page = await open(shared(), { hash: "#ownership" });
    await shows(table(page, "Leases").getByRole("row"), /^jobfirst 10\.0\.0\.1\d+ of 300 ssecond/);
    await shows(table(page, "Records"), "0xff00");
    const dialog = await preview(page, "Revoke job", { "End it at once": true });
    await shows(dialog, "the holder may go on working");
    await commit(dialog, "Revoke");
    expect((await waiting).lease.holder).toBe("second");
    await shows(table(page, "Leases").getByRole("row"), /^jobsecond/);
  });

  test("a value whose characters cannot be seen is shown in hex", async () => {
    const { ownership } = shared().client;
    const values = [new Uint8Array([0, 0, 0, 7]), bytes("a\u202eb"), bytes("\ufeffa"), bytes("a\tb\n")];
    for (const [at, value] of values.entries()) await ownership.putRecord({ name: `unseen/${at}`, value });
    const page = await open(shared(), { hash: "#ownership?prefix=unseen/" });
    await table(page, "Records").waitFor();
    const shown = await table(page, "Records").locator('[data-title="Value"]').allTextContents();
    expect(shown).toEqual(["0x00000007", "0x61e280ae62", "0xefbbbf61", "a\tb\n"]);
  });

  test("a lease that ends while the list is read does not fail the list", async () => {
    const { ownership } = shared().client;
    await ownership.acquireLease({ name: "brief/stays", holder: "a", ttl });
    const { lease } = await ownership.acquireLease({ name: "brief/ends", holder: "a", ttl });
    const page = await open(shared(), { hash: "#usage" });
    await table(page, "Shares").waitFor();
    let released: Promise<unknown> | undefined;
    await page.route("**/GetLease", async (route) => {
      released ??= ownership.releaseLease({ name: lease.name, epoch: lease.epoch });
      await released.then(() => route.continue());
    });
    await page.evaluate(() => location.assign("#ownership?prefix=brief/"));
    const first = table(page, "Leases").or(page.getByRole("alert"));
    expect(await first.textContent()).toMatch(/Waiting.*brief\/stays/);
  });

  test("10,000 partitions are drawn in a few elements, and move to a new worker", async () => {
    work("shards", "w1", 10_000);
    const page = await open(shared(), { hash: "#groups" });
    await visit(page, "shards");
    const lanes = page.getByRole("list", { name: "Workers" }).getByRole("listitem");
    await shows(lanes, /^w1 10,000$/);
    expect(await lanes.nth(1).locator(".owned").getAttribute("d")).toBe("M0 0H10000V1H0z");
    work("shards", "w2", 10_000);
    await shows(lanes, /^w1 5,000$/);
    await shows(lanes, /^w2 5,000$/);
    expect(await page.locator("main *").count()).toBeLessThan(100);
  });

  test("a token is created, shown once, and revoked", async () => {
    const page = await open(shared(), { hash: "#tokens" });
    const dialog = await preview(page, "Create a token", { Name: "deploy", "ownership:read": true });
    await press(dialog, "Create");
    const secret = await dialog.getByText(/^qrc_/).textContent();
    await press(dialog, "Close");
    const caller = () => post(shared().url, "MembershipService/GetCaller", secret);
    expect((await caller()).json).toMatchObject({ name: "deploy", scopes: ["ownership:read"] });
    await commit(await preview(page, "Revoke deploy"), "Revoke");
    expect((await caller()).status).toBe(401);
  });

  test("usage names the actor, and the checks give a next command and each version", async () => {
    const page = await open(shared(), { hash: "#usage" });
    await shows(table(page, "Shares").getByRole("row"), /^retry results.*admin: [\d,]+ of/);
    await visit(page, "Checks");
    await shows(table(page, "Findings"), `quorate member remove ${long}`);
    await shows(table(page, "Versions").getByRole("row"), /^node n1\d+\.\d+\.\d+2$/);
  });
});
