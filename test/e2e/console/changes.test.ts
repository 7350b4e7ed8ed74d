import { expect, test } from "vitest";
import { eventually, sharedCluster, testCluster } from "../harness/vitest.ts";
import { button, commit, inBrowser, member, press, preview, previewRow, shows } from "./support.ts";

inBrowser("changes in the console", (open) => {
  const shared = sharedCluster({
    nodes: 4,
    voters: 3,
    zones: ["east", "north", "west", "west"],
    policy: { targetVoters: 3 },
  });
  const news = (dialog) => dialog.getByRole("list", { name: "What has changed" });
  const warnings = (scope) => scope.getByRole("list", { name: "Warnings" });
  const setPolicy = (policy) => shared().client.membership.setPolicy({ policy });

  /** Runs `meanwhile` once the page has sent its next call of this RPC, and before the authority gets it. */
  const overtake = (page, rpc, meanwhile) =>
    page.route(`**/${rpc}`, (route) => meanwhile().then(() => route.continue()), { times: 1 });

  test("a double click on Preview again commits nothing", async () => {
    const page = await open(shared());
    const dialog = await preview(page, "Remove n4");
    await overtake(page, "RemoveMember", () => setPolicy({ maxKeys: 500_000 }));
    await press(dialog, "Remove");
    await shows(dialog.getByRole("alert"), "STALE_ROSTER");
    await shows(news(dialog), "from 1000000 to 500000");

    const sent = [];
    page.on("request", (request) => request.url().endsWith("RemoveMember") && sent.push(request.postDataJSON().dryRun));
    await button(dialog, "Preview again").hover();
    await page.mouse.down();
    await page.mouse.up();
    // However long the second click takes, and wherever the button has moved to.
    await button(dialog, "Remove").click({ trial: true });
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await press(dialog, "Cancel");
    expect(sent).toEqual([true]);
  });

  test("a preview that has only just appeared cannot be confirmed", async () => {
    const page = await open(shared());
    await button(page, "Remove n4").waitFor();
    const stages = await page.evaluate(async () => {
      const pause = () => new Promise((resolve) => setTimeout(resolve));
      document.querySelector('[aria-label="Remove n4"]').click();
      await new Promise((resolve) => {
        const look = () =>
          document.querySelector("dialog .primary") && resolve(document.querySelector("dialog .primary").click());
        new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
      });
      await pause();
      return document.querySelector("dialog").textContent;
    });
    expect(stages).toContain("This was a dry run");
  });

  test("the second half of a double click does not close the outcome", async () => {
    const page = await open(shared(), { hash: "#tokens" });
    const dialog = await preview(page, "Create a token", { Name: "once", "ownership:read": true });
    await press(dialog, "Create");
    await shows(dialog, "Copy the token now");
    await button(dialog, "Close").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    expect(await page.locator("dialog[open]").count()).toBe(1);
  });

  test("a preview is withdrawn when the authority stops answering, which is no refusal", async () => {
    const page = await open(shared());
    const dialog = await preview(page, "Remove n4");
    await page.route("**/GetStatus", (route) => route.abort());
    await expect.poll(() => dialog.textContent(), { timeout: 5000 }).toMatch(/There is no preview.*does not answer/);
    expect(await button(dialog, "Remove").count()).toBe(0);
    await page.unroute("**/GetStatus");
    await press(dialog, "Preview again");
    await shows(dialog, "This was a dry run");
  });

  test("a dry run that never agrees with the status is not repeated without end", async () => {
    const page = await open(shared());
    let calls = 0;
    await page.route("**/RemoveMember", (route) => {
      calls++;
      return route.fulfill({ json: { effect: { rosterVersion: "999" } } });
    });
    await press(page, "Remove n4");
    await page.getByRole("dialog").getByRole("alert").waitFor();
    expect(calls).toBeLessThanOrEqual(3);
  });

  test("of two operators who move leadership, the second is told", async () => {
    const [first, second] = [await open(shared()), await open(shared())];
    const dialogs = [await preview(first, "Make leader: n2"), await preview(second, "Make leader: n3")];
    expect(await previewRow(dialogs[1], "Leader")).toEqual(["n1", "n3"]);
    await overtake(second, "TransferLeadership", () => commit(dialogs[0], "Make leader"));
    await press(dialogs[1], "Make leader");
    await shows(dialogs[1].getByRole("alert"), /STALE_ROSTER.*n2 leads/);
    expect((await shared().status()).leader).toBe("n2");
  });

  test("a policy's preview shows what another operator changed, before and after, and what follows", async () => {
    const page = await open(shared());
    const dialog = page.getByRole("dialog");
    await press(page, "Edit policy");
    await dialog.getByLabel("Target voters").fill("4");
    await setPolicy({ targetVoters: 2 });
    await press(dialog, "Preview");
    await shows(news(dialog), /“policy”, by admin.*Target voters went from 3 to 2/);
    expect(await previewRow(dialog, "Target voters")).toEqual(["2", "4"]);
    await shows(warnings(dialog), "automation will follow this by promoting n4");
    await setPolicy({ targetVoters: 3 });
    await eventually(async () => (await previewRow(dialog, "Target voters")).join() === "3,4");
  });

  test("dry runs warn of a silent address, a voter as a replacement, and a leader outside its zone", async () => {
    const page = await open(shared());
    const address = await shared().ports.take();
    await setPolicy({ preferredLeaderZone: "north" });
    const cases = [
      ["Add a member", { Name: "n9", Address: address }, `nothing answers at ${address}`],
      ["Replace n1", { "New member": "n9", Address: address }, `nothing answers at ${address}`],
      [
        "Replace n1",
        { "New member": "n3" },
        "n3 votes already, so this only removes n1, and leaves 2 voters, below the target of 3",
      ],
      ["Make leader: n3", undefined, "n3 is outside the preferred zone"],
      ["Edit n4", { Zone: "West" }, 'the zones "West" and "west" differ only in case'],
    ];
    for (const [title, fields, warning] of cases) {
      const dialog = await preview(page, title, fields);
      await shows(warnings(dialog), warning);
      await press(dialog, "Cancel");
    }
    const { stdout, stderr } = await shared().cli("member", "add", "n9", address, "--dry-run");
    expect(stdout + stderr).toContain(`nothing answers at ${address}`);
    await setPolicy({ preferredLeaderZone: "" });
  });

  test("a member is edited, maintained and resumed", async () => {
    const page = await open(shared());
    await commit(await preview(page, "Edit n3", { Zone: "West", "Never lead": true }), "Edit");
    await shows(member(page, "n3"), "Never leads");
    await shows(warnings(page), "differ only in case");
    expect(await page.getByRole("region", { name: "west" }).getByRole("article").count()).toBe(2);
    await commit(await preview(page, "Maintain n3", {}), "Maintain");
    await shows(member(page, "n3"), "In maintenance until");
    await commit(await preview(page, "Resume n3"), "Resume");
    expect((await shared().member("n3")).maintenanceUntil).toBeUndefined();
  });

  test("a member that lost its disk is reseated", async () => {
    const page = await open(shared());
    await shared().process("n3").wipe();
    await shared().process("n3").start();
    await shows(member(page, "n3"), /Disk lost.*use “Reseat” on its card/);
    await commit(await preview(page, "Reseat n3", {}), "Reseat");
    await shows(member(page, "n3"), /Voter.*Healthy/);
  });

  test("a pasted roster file shows its mistake, then its plan, and is applied", async () => {
    const page = await open(shared());
    const line = (name, role) => `  - { name: ${name}, address: "${shared().process(name).address}", role: ${role} }`;
    const file = [
      "members:",
      line("n1", "voter"),
      line("n2", "voter"),
      line("n3", "learner"),
      line("n4", "voter"),
    ].join("\n");
    const dialog = await preview(page, "Apply a roster file", { "Roster file": file.replace("learner", "lerner") });
    await shows(dialog.getByRole("alert"), /line 4: role cannot be "lerner"/);
    await press(dialog, "Back");
    await dialog.getByLabel("Roster file").fill(file);
    await press(dialog, "Preview");
    await shows(dialog.getByRole("list", { name: "Steps" }), "Then n1, n2, n4 vote");
    await commit(dialog, "Apply");
    expect(await shared().voters()).toEqual(["n1", "n2", "n4"]);
  });

  test("Send again ends at a refusal that is final", async () => {
    const page = await open(shared());
    const dialog = await preview(page, "Remove n3");
    await page.route("**/RemoveMember", (route) => route.abort(), { times: 1 });
    await press(dialog, "Remove");
    await shows(dialog.getByRole("alert"), "outcome is unknown");
    await setPolicy({ maxKeys: 400_000 });
    await press(dialog, "Send again");
    await shows(dialog.getByRole("alert"), /Refused.*STALE_ROSTER/);
    await button(dialog, "Preview again").waitFor();
  });

  test("an open preview follows a failure, and the heir that is offered is healthy", async () => {
    const cluster = shared();
    await cluster.client.ownership.assignKey({ key: "k", home: "n3" });
    const page = await open(cluster);
    await shows(member(page, "n3"), "1 key");
    const dialog = await preview(page, "Remove n3", {});
    expect(await previewRow(dialog, "Failure tolerance")).toEqual(["1", "1"]);
    await cluster.process("n1").kill();
    await shows(news(dialog), "n1 is now: unreachable");
    await shows(dialog.getByRole("table"), "n1 (unreachable)");
    expect(await previewRow(dialog, "Failure tolerance")).toEqual(["0", "0"]);
    await press(dialog, "Cancel");
    await shows(member(page, "n1"), "Unreachable");
    expect(await previewRow(await preview(page, "Remove n3", {}), "Home of 1 key")).toEqual(["n3", "n2"]);
  });

  test("a promotion shows its joint phase, and its outcome after the dialog was closed", async () => {
    const cluster = await testCluster({
      nodes: 2,
      voters: 1,
      audit: false,
      proxies: true,
      policy: { targetVoters: 1 },
      nodeArgs: ["--election-timeout", "10s"],
    });
    const page = await open(cluster);
    const dialog = await preview(page, "Promote n2");
    cluster.network.delay("n2", 700);
    await press(dialog, "Promote");
    await shows(dialog.getByRole("status"), "Closing this window");
    await press(dialog, "Close");
    await shows(page.getByRole("region", { name: "Change in flight" }), /promote n2.*Joint consensus/);
    cluster.network.heal();
    const outcome = page.getByRole("region", { name: "Promote n2" });
    await shows(outcome, "Committed");
    await press(outcome, "Dismiss");
    expect(await cluster.voters()).toEqual(["n1", "n2"]);
  });
});
