import { expect, test } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { mint } from "../testing/access.ts";
import { button, inBrowser, press, shows, table, visit } from "./support.ts";

inBrowser("the console in an outage", (open) => {
  const shared = sharedCluster({ policy: { targetVoters: 3 } });
  const alerts = (page) => page.getByRole("alert");
  const calm = (page) => eventually(async () => (await alerts(page).count()) === 0);

  test("a frozen authority marks the page out of date, until it is back", async () => {
    const page = await open(shared());
    await shows(page.getByRole("heading", { level: 1 }), "1 voter can fail");
    const asked = await page.waitForRequest("**/GetStatus");
    expect(Number(asked.headers()["connect-timeout-ms"])).toBeLessThan(4000);
    shared().authority.pause();
    await shows(alerts(page), "Out of date").finally(() => shared().authority.resume());
    await calm(page);
  });

  test("a reload that cannot reach the authority says so, and stays signed in", async () => {
    const page = await open(shared());
    await button(page, "Add a member").waitFor();
    await page.route("**/quorate.v1.*/*", (route) => route.abort());
    await page.reload();
    await shows(alerts(page), "The authority is unreachable");
    await page.unrouteAll();
    await button(page, "Add a member").waitFor();
  });

  test("a revoked token is signed out with the reason, and then calls no more", async () => {
    const { tokens } = shared().client;
    const { token } = await tokens.createToken({ name: "brief", scopes: ["administration:read", "ownership:read"] });
    const page = await open({ url: shared().url, token }, { hash: "#ownership" });
    await shows(page.getByRole("main"), "No keys.");
    await page.clock.install();
    await tokens.revokeToken({ name: "brief" });
    await shows(alerts(page), "expired or been revoked");
    expect(await page.getByRole("main").textContent()).not.toContain("No keys.");
    const calls = [];
    page.on("request", (request) => calls.push(request.url()));
    await page.clock.runFor(60_000);
    await page.evaluate(() => fetch("livez"));
    expect(calls).toEqual([`${shared().url}/livez`]);
  });

  test("a filter that is slow or fails shows no old rows, and can be tried again", async () => {
    const page = await open(shared(), { hash: "#history" });
    await shows(table(page, "Audit records"), "bootstrap");
    const held = [];
    await page.route("**/ListRecords", (route) =>
      route.request().postDataJSON().filter.command ? held.push(route) : route.continue(),
    );
    await page.getByLabel("Command").fill("add");
    await press(page, "Search");
    await shows(page.getByRole("main"), "Loading…");
    expect(await table(page, "Audit records").count()).toBe(0);
    await shows(alerts(page), /Audit records: not read.*timed out/);
    await button(page, "Retry").waitFor();
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await shows(table(page, "Audit records"), "add n2");
    await calm(page);
  });

  test("the timeline recovers with the sink", async () => {
    const { sink, client } = shared();
    const page = await open(shared(), { hash: "#history" });
    await shows(table(page, "Who voted when"), "promote n3");
    await sink.stop();
    await shows(alerts(page), "The timeline: out of date");
    await client.membership.demoteMember({ name: "n3", belowTarget: true });
    await client.membership.promoteMember({ name: "n3" });
    await sink.start();
    await shows(table(page, "Who voted when"), "demote n3");
    await calm(page);
  });

  test("a token for ownership alone opens that page, which says when no quorum confirms it", async () => {
    const cluster = shared();
    await cluster.client.ownership.assignKey({ key: "kept", home: "n1" });
    const page = await open({ url: cluster.url, token: await mint(cluster, "looker", ["ownership:read"]) });
    await shows(table(page, "Keys"), "kept");
    const others = ["n2", "n3"].map((name) => cluster.process(name));
    await Promise.all(others.map((node) => node.kill()));
    await shows(page.getByRole("list", { name: "About the keys" }), "No quorum confirms this list");
    await shows(table(page, "Keys"), "kept");
    await visit(page, "Groups");
    await shows(alerts(page), /Groups: not read.*NO_LEADER/);
    await Promise.all(others.map((node) => node.start()));
    await shows(page.getByRole("main"), "No groups.");
  });
});
