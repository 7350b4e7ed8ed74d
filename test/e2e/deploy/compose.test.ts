import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SpanCollector } from "@quorate/cli/local";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFailed, test } from "vitest";
import { parse } from "yaml";
import { eventually, PortBlock, repositoryRoot } from "../harness/index.ts";
import { buildImage } from "./image.ts";
import { lacks } from "./install.ts";
import { Project } from "./project.ts";

// The tests tell one story, in order, since building and starting take most of the time.
describe.skipIf(lacks("docker-compose"))("compose.yaml, run as processes", { timeout: 180_000 }, () => {
  let scratch: string;
  let ports: PortBlock;
  let collector: SpanCollector;
  let project: Project;

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), "quorate-compose-"));
    ports = await PortBlock.reserve();
    collector = await SpanCollector.start();
    const jaeger = new URL(collector.env.OTEL_EXPORTER_OTLP_ENDPOINT).host;
    project = await Project.load(await buildImage(scratch), scratch, ports, jaeger);
  }, 600_000);
  beforeEach(() => onTestFailed(() => console.error(project.logs())));
  afterAll(async () => {
    await project?.down();
    collector.close();
    ports.release();
    rmSync(scratch, { recursive: true, force: true });
  });

  const cli = async (...args) => JSON.parse(await project.run("cli", ...args, "--json"));
  const confirmed = () =>
    eventually(async () => {
      const status = await cli("status");
      return !status.stale && status;
    });

  test("each service mounts only its own credentials, and ports open only on loopback", () => {
    for (const [name, { command, volumes = [], ports = [] }] of Object.entries(project.services)) {
      for (const { host_ip } of ports) expect(host_ip).toBe("127.0.0.1");
      if (command?.[0] !== "serve") continue;
      const secrets = volumes.filter(({ source }) => /credentials|token/.test(source));
      expect(secrets, name).toMatchObject([{ source: `${command[1]}-credentials`, read_only: true }]);
    }
  });

  test("up gives three voters in three zones, with audit records and traces", async () => {
    await project.up();
    expect((await cli("status")).members.map(({ role }) => role)).toEqual(Array(3).fill("ROLE_VOTER"));
    const zones = async () => (await cli("status")).members.map(({ zone }) => zone);
    await eventually(async () => expect(await zones()).toEqual(["zone-a", "zone-b", "zone-c"]));
    await eventually(async () => (await cli("audit", "list", "--command", "bootstrap")).records.length > 0);
    await eventually(() => collector.spans.length > 0);
  });

  test.skipIf(lacks("prometheus"))("Prometheus scrapes every service, and no alert is due", async () => {
    project.start("prometheus", "prometheus");
    async function api(path, query = {}) {
      const url = `http://${project.address("prometheus:9090")}/api/v1/${path}?${new URLSearchParams(query)}`;
      const answer = await (await fetch(url)).json();
      expect(answer, JSON.stringify(query)).toMatchObject({ status: "success" });
      return answer.data;
    }
    await eventually(async () => expect((await api("query", { query: "up == 1" })).result).toHaveLength(5), {
      timeoutMs: 60_000,
      intervalMs: 500,
    });

    const shipped = parse(readFileSync(join(repositoryRoot, "deploy/alerts.yml"), "utf8"));
    expect((await api("rules")).groups).toHaveLength(shipped.groups.length);
    for (const { alert, expr } of shipped.groups.flatMap(({ rules }) => rules)) {
      expect((await api("query", { query: expr })).result, alert).toEqual([]);
    }
    await project.stop("prometheus");
  });

  test("down and a second up keep the cluster, and the spare joins as a learner", async () => {
    const { ownership } = await cli("key", "assign", "kept", "node-2");
    const { clusterId } = await confirmed();
    await project.down();
    await project.up("spare");
    expect(await cli("key", "get", "kept")).toEqual({ ownership });
    await eventually(async () => {
      const status = await confirmed();
      expect(status.clusterId).toBe(clusterId);
      expect(status.members[3]).toMatchObject({ name: "node-4", role: "ROLE_LEARNER", held: true });
    });
  });

  test("up with the first node's volume wiped founds no second cluster", async () => {
    const { clusterId } = await confirmed();
    await project.down();
    project.removeVolume("node-1-data");
    await project.up();
    const first = async () => (await confirmed()).members[0];
    await eventually(async () => expect(await first()).toMatchObject({ health: "HEALTH_DISK_LOST" }));
    expect((await confirmed()).clusterId).toBe(clusterId);

    await project.run("cli", "member", "reseat", "node-1");
    await eventually(async () => expect(await first()).toMatchObject({ role: "ROLE_VOTER", health: "HEALTH_HEALTHY" }));
  });

  test("up with every node's volume wiped fails, until a new cluster is asked for", async () => {
    const { ownership } = await cli("key", "advance", "kept");
    await project.down();
    for (const node of [1, 2, 3, 4]) project.removeVolume(`node-${node}-data`);
    await expect(project.up()).rejects.toThrow(/CLUSTER_LOST.*quorate restore/);
    await cli("bootstrap", "--new-cluster", "--target-voters", "3");
    await project.up();
    const { epoch } = (await cli("key", "assign", "kept", "node-2")).ownership;
    expect(BigInt(epoch)).toBeGreaterThan(BigInt(ownership.epoch));
  });

  test("down -v resets data and credentials", async () => {
    const token = () => readFileSync(join(scratch, "volumes/admin-token/admin.token"), "utf8");
    const before = { token: token(), clusterId: (await confirmed()).clusterId };
    await project.down();
    project.removeVolume();
    await project.up();
    expect(token()).not.toBe(before.token);
    expect((await confirmed()).clusterId).not.toBe(before.clusterId);
  });
});
