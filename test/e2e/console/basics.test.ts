import { MembershipService } from "@quorate/api/v1/membership";
import { expect, test } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { activate, inBrowser, member, press, shows } from "./support.ts";

inBrowser("the console", (signIn) => {
  const shared = sharedCluster({
    zones: ["east", "north", "west"],
    policy: { targetVoters: 3 },
    authorityArgs: ["--trace-url", "http://127.0.0.1:16686/trace/{traceId}"],
  });
  const open = (token = shared().token) => signIn({ url: shared().url, token });

  async function tokenOf(name, scopes) {
    const token = await shared().local.createToken(name, scopes);
    await eventually(() => shared().raw(MembershipService, { token }).getCaller({}));
    return token;
  }

  test("a wrong token is turned away, and a right one lasts for its tab only", async () => {
    const page = await open("qrt_wrong");
    await shows(page.getByRole("alert"), "not valid");
    await page.getByLabel("Token").fill(` ${shared().token} `);
    await press(page, "Sign in");
    await shows(page.getByRole("heading", { level: 1 }), "1 voter can fail");
    await page.reload();
    await shows(page.getByRole("region", { name: "north" }), "n2");

    const other = await page.context().newPage();
    await other.goto(shared().url);
    await other.getByLabel("Token").waitFor();
    await press(page, "Sign out");
    await page.reload();
    await page.getByLabel("Token").waitFor();
  });

  test("a read-only token sees the cluster and no controls", async () => {
    const page = await open(await tokenOf("reader", ["administration:read"]));
    await shows(member(page, "n1"), "Healthy");
    expect(await page.getByRole("button").allTextContents()).toEqual(["Sign out"]);
    expect(await page.getByRole("navigation").getByRole("link").allTextContents()).toEqual([
      "Cluster",
      "Checks",
      "History",
      "Usage",
    ]);
  });

  test("a refusal is shown with its reason, in the dry run or when the roster has moved since", async () => {
    const page = await open();
    const dialog = page.getByRole("dialog");
    await press(page, "Demote n3");
    await press(dialog, "Preview");
    await shows(dialog.getByRole("alert"), /BELOW_TARGET.*“Replace” on its card.*“Edit policy”.*tick “Go ahead/);
    expect(await dialog.textContent()).not.toMatch(/quorate |--/);

    await press(dialog, "Back");
    await dialog.getByRole("checkbox").check();
    await press(dialog, "Preview");
    await dialog.getByRole("table").waitFor();
    expect(await dialog.getByRole("row").last().getByRole("cell").allTextContents()).toEqual(["1", "0"]);
    await page.route(
      "**/DemoteMember",
      async (route) => {
        await shared().client.membership.setPolicy({ policy: { maxKeys: 5000 } });
        await route.continue();
      },
      { times: 1 },
    );
    await press(dialog, "Demote");
    await shows(dialog.getByRole("alert"), "STALE_ROSTER");
    expect(await shared().voters()).toEqual(["n1", "n2", "n3"]);
  });

  test("a voter is replaced: dry run, progress, receipt, and then the history", async () => {
    const cluster = shared();
    const n4 = await cluster.defineNode("n4");
    const page = await open();
    const dialog = page.getByRole("dialog");
    await press(page, "Replace n3");
    await dialog.getByLabel("New member").fill("n4");
    await dialog.getByLabel("Address").fill(n4.address);
    await dialog.getByLabel("Zone").fill("west");
    await press(dialog, "Preview");
    await dialog.getByRole("table").waitFor();
    expect(await dialog.getByRole("table").locator("del, ins").allTextContents()).toEqual(["n3", "n4"]);
    expect(await cluster.member("n4")).toBeUndefined();

    await press(dialog, "Replace");
    await shows(dialog.getByRole("status"), "Waiting for n4 to catch up");
    await n4.start();
    await shows(dialog.getByRole("status"), "Committed");
    const trace = await dialog.getByRole("link").getAttribute("href");
    expect(trace).toMatch(/^http:\/\/127.0.0.1:16686\/trace\/[0-9a-f]{32}$/);
    await press(dialog, "Close");
    await shows(member(page, "n4"), /Voter/);
    await shows(page.getByRole("region", { name: "Last change" }), /replace n3.*Joint consensus/);
    expect(await cluster.voters()).toEqual(["n1", "n2", "n4"]);

    await page.getByRole("link", { name: "History" }).click();
    await shows(page.getByRole("table", { name: "Who voted when" }), "replace n3");
    await page.getByLabel("Command").fill("replace");
    await press(page, "Search");
    const links = page.getByRole("table", { name: "Audit records" }).getByRole("link");
    await eventually(async () => (await links.count()) === 2);
    expect(await links.first().getAttribute("href")).toBe(trace);
  });

  test("a change whose answer is lost is sent again under the same key, and takes effect once", async () => {
    const page = await open();
    const dialog = page.getByRole("dialog");
    await press(page, "Add a member");
    await dialog.getByLabel("Name").fill("spare");
    await dialog.getByLabel("Address").fill(await shared().ports.take());
    await press(dialog, "Preview");
    await dialog.getByRole("table").waitFor();
    await page.route("**/AddMember", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(dialog, "Add");
    await shows(dialog.getByRole("alert"), "outcome is unknown");
    const asked = page.waitForEvent("dialog").then((question) => question.dismiss().then(() => question.type()));
    await page.evaluate(() => void setTimeout(() => location.reload()));
    expect(await asked).toBe("beforeunload");
    await press(dialog, "Send again");
    await shows(dialog.getByRole("status"), "Committed");
    await press(dialog, "Close");
    await shows(member(page, "spare"), "Not a voter");

    await press(page, "Remove spare");
    await press(dialog, "Remove");
    await shows(dialog.getByRole("status"), "Committed");
    const { records } = await shared().client.audit.listRecords({ filter: { target: "spare" } });
    expect(records.map(({ command }) => command)).toEqual(["add", "remove"]);
  });

  test("the policy is changed and leadership moved by keyboard alone", async () => {
    const page = await open();
    const dialog = page.getByRole("dialog");
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    await activate(page, "Edit policy");
    await dialog.locator("select:focus").waitFor();
    await page.keyboard.press("ArrowDown");
    await activate(page, "Preview");
    await activate(page, "Save");
    await shows(dialog.getByRole("status"), "Committed");
    await page.keyboard.press("Escape");
    await shows(page.locator('[data-fact="Promotion"]'), "manual");
    expect(await focused()).toBe("Edit policy");
    expect((await shared().status()).policy).toMatchObject({ targetVoters: 3, maxKeys: 5000 });

    await activate(page, "Make leader: n2");
    await activate(page, "Make leader");
    await shows(dialog.getByRole("status"), "Committed");
    await shows(page.locator('[data-fact="Leader"]'), "n2");
  });

  test("a killed leader, a lost quorum and a lost authority each show without a reload", async () => {
    const cluster = shared();
    const page = await open();
    const old = await cluster.leader();
    const shownLeader = page.locator('[data-fact="Leader"]');
    await shows(shownLeader, old.name);
    await page.evaluate(() => Object.assign(window, { loadedOnce: true }));

    await old.kill();
    await shows(member(page, old.name), "Unreachable");
    const next = await cluster.leader();
    await shows(shownLeader, next.name);
    await shows(page.getByRole("heading", { level: 1 }), "No voter to spare");

    await next.kill();
    await shows(page.getByRole("alert"), "Quorum lost");
    const [runbook] = await Promise.all([
      page.waitForEvent("popup"),
      page.getByRole("link", { name: "runbook" }).click(),
    ]);
    await shows(runbook.getByRole("heading"), "Is this a recovery?");
    await runbook.getByRole("link", { name: "Replace", exact: true }).click();
    await shows(runbook.getByRole("heading"), "Replace a voter");
    await runbook.close();
    await cluster.authority.kill();
    await shows(page.getByRole("alert"), "Out of date");
    await Promise.all([old.start(), next.start(), cluster.authority.start()]);
    await shows(page.getByRole("heading", { level: 1 }), "1 voter can fail");
    expect(await page.getByRole("alert").count()).toBe(0);
    expect(await page.evaluate(() => window.loadedOnce)).toBe(true);
  });
});
