import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from "vitest";
import { parse } from "yaml";
import { eventually, repositoryRoot } from "../harness/index.ts";
import { Compose } from "./compose.ts";
import type { Engine } from "./engine.ts";

const patiently = (check) => eventually(check, { timeoutMs: 90_000, intervalMs: 500 });

/** The tests tell one story, in order, since starting takes most of the time. */
export function composeStory(engine: () => Engine): void {
  let compose: Compose;

  beforeAll(async () => {
    compose = await Compose.load(engine());
  });
  beforeEach(() => onTestFailed(async () => console.error(await compose.run("logs", "--tail", "25"))));
  afterAll(() => compose?.down("--timeout", "0"));

  const statusWhere = (check) =>
    patiently(async () => {
      const status = await compose.cli("status");
      expect(status.stale).toBe(false);
      check(status);
      return status;
    });
  const member = ({ members }, wanted) => members.find(({ name }) => name === wanted);
  const votersOf = ({ members }) => members.filter(({ role }) => role === "ROLE_VOTER").map(({ name }) => name);
  const token = () => compose.run("run", "--rm", "--no-TTY", "--entrypoint", "cat", "cli", "/credentials/admin.token");

  test("each service mounts only its own credentials, and ports open only on loopback", () => {
    for (const [name, { command, volumes = [], ports = [] }] of Object.entries(compose.services)) {
      for (const { host_ip } of ports) expect(host_ip).toBe("127.0.0.1");
      if (command?.[0] !== "serve") continue;
      const secrets = volumes.filter(({ source }) => /credentials|token/.test(source));
      const own = { source: `${command[1]}-credentials`, read_only: true, volume: { nocopy: true } };
      expect(secrets, name).toMatchObject([own]);
    }
  });

  test("the first up gives three voters in three zones, the console, audit records and traces", async () => {
    await compose.up();
    expect(votersOf(await compose.cli("status"))).toEqual(["node-1", "node-2", "node-3"]);
    await statusWhere(({ members }) => expect(members.map(({ zone }) => zone)).toEqual(["zone-a", "zone-b", "zone-c"]));
    expect(await engine().get("http://127.0.0.1:7400/")).toContain("<title>Quorate");
    await patiently(async () => (await compose.cli("audit", "list", "--command", "bootstrap")).records.length > 0);
    await patiently(async () => expect(await compose.run("logs", "jaeger")).toContain("POST /v1/traces"));
  });

  test("Prometheus scrapes every service and finds the spare, and no alert is due", async () => {
    await compose.up("--profile", "spare");
    await compose.run("up", "--detach", "prometheus");
    const api = async (path, query = {}) =>
      JSON.parse(await engine().get(`http://127.0.0.1:9090/api/v1/${path}?${new URLSearchParams(query)}`)).data;
    await statusWhere((status) => expect(member(status, "node-4")).toMatchObject({ role: "ROLE_LEARNER", held: true }));
    await patiently(async () => expect((await api("query", { query: "up == 1" })).result).toHaveLength(6));

    const shipped = parse(readFileSync(join(repositoryRoot, "deploy/alerts.yml"), "utf8"));
    expect((await api("rules")).groups).toHaveLength(shipped.groups.length);
    for (const { alert, expr } of shipped.groups.flatMap(({ rules }) => rules)) {
      await patiently(async () => expect((await api("query", { query: expr })).result, alert).toEqual([]));
    }
    await compose.run("rm", "--stop", "--force", "prometheus");
  });

  test("the spare takes the place of a leader that was killed", async () => {
    const { leader } = await statusWhere(() => {});
    await compose.run("kill", leader);
    await compose.cli("key", "assign", "kept", "node-4");
    await compose.cli("member", "replace", leader, "node-4");
    const others = ["node-1", "node-2", "node-3", "node-4"].filter((name) => name !== leader);
    expect(votersOf(await compose.cli("status"))).toEqual(others);
  });

  test("down and up keep the cluster, and a member whose volume was wiped meanwhile is reseated", async () => {
    const [kept, before] = [await compose.cli("key", "get", "kept"), await compose.cli("status")];
    const [wiped] = votersOf(before);
    await compose.down();
    await compose.wipe(wiped);
    await compose.up("--profile", "spare");
    const after = await statusWhere((status) => expect(member(status, wiped).health).toBe("HEALTH_DISK_LOST"));
    expect([after.clusterId, await compose.cli("key", "get", "kept")]).toEqual([before.clusterId, kept]);

    await compose.cli("member", "reseat", wiped);
    const mended = { role: "ROLE_VOTER", health: "HEALTH_HEALTHY" };
    await statusWhere((status) => expect(member(status, wiped)).toMatchObject(mended));
  });

  test("up with every node's volume wiped fails, until a new cluster is asked for", async () => {
    const { ownership } = await compose.cli("key", "advance", "kept");
    await compose.wipe("node-1", "node-2", "node-3", "node-4");
    await expect(compose.up()).rejects.toThrow(/"bootstrap" didn't complete successfully/);
    expect(await compose.run("logs", "bootstrap")).toMatch(/CLUSTER_LOST.*quorate restore/);
    await compose.cli("bootstrap", "--new-cluster", "--target-voters", "3");
    const { epoch } = (await compose.cli("key", "assign", "kept", "node-1")).ownership;
    expect(BigInt(epoch)).toBeGreaterThan(BigInt(ownership.epoch));
  });

  test("down -v leaves no data and no credentials", async () => {
    expect(await token()).toMatch(/^\S{20,}\n?$/);
    await compose.down("--volumes");
    expect(await engine().podman("volume", "ls", "--quiet")).toBe("");
  });
}
