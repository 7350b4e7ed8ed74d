import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually, quorate, sharedCluster } from "../harness/vitest.ts";
import { health } from "../roster/support.ts";

const oneLine = /^error: [^\n]+\n$/;

describe("with no cluster", () => {
  it.each([
    ["stauts", "Did you mean status?"],
    ["member add n2", "missing required argument 'host:port'"],
    ["member promote n2 n3", "too many arguments"],
    ["member promote n2 --timeout 30", "with its unit"],
    ["member promote n2 --expect-version x", "whole number"],
    ["member update n2", "at least one of"],
    ["policy set", "at least one setting"],
    ["status --url 127.0.0.1:7400", "such as http://"],
    ["status", "QUORATE_TOKEN"],
    ["serve node --name n1", "--listen"],
    ["dev --nodes 10", "from 1 to 9"],
  ])("`quorate %s` is wrong usage", async (line, cause) => {
    const { status, stdout, stderr } = await quorate(line.split(" "));
    expect([status, stdout, stderr]).toEqual([2, "", expect.stringMatching(oneLine)]);
    expect(stderr).toContain(cause);
  });

  it("prints wrong usage as JSON when asked", async () => {
    const { status, stdout, stderr } = await quorate(["member", "promote", "--json"]);
    expect([status, stderr]).toEqual([2, ""]);
    expect(JSON.parse(stdout)).toEqual({
      code: "invalid_argument",
      reason: "",
      message: expect.any(String),
      traceId: "",
    });
  });

  it("exits 0 for help that was asked for, and 2 for a missing command", async () => {
    expect(await quorate(["member", "--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("reseat") });
    expect(await quorate([])).toMatchObject({ status: 2, stderr: expect.stringContaining("Usage:") });
  });

  it("checks a service's variables as it does its flags", async () => {
    const bad = await quorate(["serve", "node"], { env: { QUORATE_NAME: "no spaces" } });
    expect(bad).toMatchObject({ status: 2, stderr: expect.stringContaining("QUORATE_NAME") });
    const unclear = await quorate(["serve", "node"], { env: { QUORATE_HOLD: "maybe" } });
    expect(unclear).toMatchObject({ status: 2, stderr: expect.stringContaining("QUORATE_HOLD to true or false") });
  });
});

describe("with a cluster", () => {
  const shared = sharedCluster({ nodes: 1 });

  it("prints protobuf's JSON mapping, default values included", async () => {
    expect((await shared().json("status")).json).toMatchObject({
      leader: "n1",
      rosterVersion: "1",
      failureTolerance: 0,
      stale: false,
      members: [{ name: "n1", role: "ROLE_VOTER", health: "HEALTH_HEALTHY", lag: "0", held: false, zone: "" }],
    });
  });

  it("exits 1 on a refusal, with its reason and trace", async () => {
    const { status, json, stderr } = await shared().json("member", "promote", "nobody");
    expect([status, stderr]).toEqual([1, ""]);
    expect(json).toEqual({
      code: "not_found",
      reason: "UNKNOWN_MEMBER",
      message: expect.stringContaining("nobody"),
      traceId: expect.stringMatching(/^[0-9a-f]{32}$/),
    });
  });

  it("exits 1 when no authority answers, since nothing was sent, and uses the next URL if there is one", async () => {
    const nowhere = `http://${await shared().ports.take()}`;
    const failed = await shared().cli("member", "remove", "nobody", "--url", nowhere);
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(oneLine) });
    expect((await shared().cli("status", "--url", `${nowhere},${shared().url}`)).status).toBe(0);
  });

  it("reads a token file as PowerShell saves it, and prefers it to the variable", async () => {
    const file = join(shared().dir, "token.txt");
    writeFileSync(file, `\ufeff${shared().token}\r\n`, "utf16le");
    expect((await shared().cli("status", "--token-file", file)).status).toBe(0);
    writeFileSync(file, "wrong");
    expect(await shared().json("status", "--token-file", file)).toMatchObject({
      status: 1,
      json: { code: "unauthenticated" },
    });
  });

  it("lets no user's text reach the terminal as an escape sequence", async () => {
    const key = "a\u001b[2J\u009b\u202e\nb";
    await shared().client.ownership.assignKey({ key, home: "n1" });
    expect((await shared().cli("key", "list")).stdout).toContain("a\\u001b[2J\\u009b\\u202e\\u000ab");
    const { stdout, json } = await shared().json("key", "get", key);
    expect([json.ownership.key, /[^\n -~]/.test(stdout)]).toEqual([key, false]);
  });

  it("watches the status, a line of JSON for each change, and ends quietly when the pipe closes", async () => {
    const watch = shared().cli("status", "--watch", "--json");
    await eventually(() => watch.output.stdout.endsWith("\n"));
    await shared().client.membership.updateMember({ name: "n1", zone: "east" });
    await eventually(() => JSON.parse(watch.output.stdout.trim().split("\n").at(-1)).members[0].zone === "east");
    watch.child.stdout.destroy();
    await shared().client.membership.updateMember({ name: "n1", zone: "west" });
    expect(await watch).toMatchObject({ status: 0, stderr: "" });
  });

  it("checks each service's health from that service's own variables", async () => {
    for (const service of shared().local.processes) {
      await eventually(async () => expect(await health(shared(), service, "ready")).toMatchObject({ status: 0 }));
    }
    await shared().sink.kill();
    expect(await health(shared(), shared().sink, "live")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(oneLine),
    });
  });
});
