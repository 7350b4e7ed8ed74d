import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { parse, stringify } from "yaml";
import { lacks } from "../deploy/install.ts";
import { eventually, repositoryRoot, testCluster } from "../harness/vitest.ts";
import { followers } from "../roster/support.ts";
import { settle } from "../testing/recovery.ts";

const read = (path) => readFileSync(join(repositoryRoot, path), "utf8");
const shipped = parse(read("deploy/alerts.yml"));
const rules = shipped.groups.flatMap((group) => group.rules);

/** Gives every process a metrics port, on which it starts from now on. */
async function watched(cluster, label) {
  const targets = [];
  for (const service of cluster.local.processes) {
    const address = await cluster.ports.take();
    service.spec.args.push("--metrics-listen", address);
    targets.push({
      targets: [address],
      labels: { cluster: label, job: `quorate-${service.spec.args[1]}`, instance: service.name },
    });
  }
  await Promise.all(cluster.local.processes.map((each) => each.kill().then(() => each.start())));
  await settle(cluster);
  return targets;
}

/** Runs the shipped rules with a quarter of their waits. */
async function startPrometheus({ dir, ports }, targets) {
  const seconds = { s: 1, m: 60, d: 86_400 };
  const shorten = (rule) =>
    rule.for ? { ...rule, for: `${250 * Number.parseInt(rule.for, 10) * seconds[rule.for.at(-1)]}ms` } : rule;
  writeFileSync(
    join(dir, "alerts.yml"),
    stringify({ groups: shipped.groups.map((group) => ({ ...group, rules: group.rules.map(shorten) })) }),
  );
  const settings = {
    global: { scrape_interval: "1s", evaluation_interval: "500ms" },
    rule_files: ["alerts.yml"],
    scrape_configs: [{ job_name: "all", static_configs: targets }],
  };
  writeFileSync(join(dir, "prometheus.yml"), stringify(settings));
  const address = await ports.take();
  const server = spawn("prometheus", [`--web.listen-address=${address}`], { cwd: dir, stdio: "ignore" });
  onTestFinished(() => Promise.all([once(server, "exit"), server.kill("SIGKILL")]));
  return async (query) => {
    const answer = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    expect(answer, query).toMatchObject({ status: "success" });
    return answer.data.result.map(({ metric }) => metric);
  };
}

it("gives each alert an entry in the runbook", () => {
  const entries = [...read("docs/runbook.md").matchAll(/^### (Quorate\w+)$/gm)].map(([, name]) => name);
  const alerts = rules.filter(({ alert }) => alert);
  expect(entries.sort()).toEqual(alerts.map(({ alert }) => alert).sort());
  for (const { alert, annotations } of alerts)
    expect(annotations.runbook).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
});

it.skipIf(lacks("prometheus"))(
  "pages for real faults, clears after them, and is quiet in a rolling restart",
  { timeout: 300_000 },
  async () => {
    const cluster = await testCluster({ policy: { targetVoters: 3 }, zones: ["a", "b", "c"] });
    // Its lone voter always leads and never has any tolerance, neither of which may show in the other's alerts.
    const neighbour = await testCluster({ nodes: 1, audit: false });
    const targets = [...(await watched(cluster, "main")), ...(await watched(neighbour, "neighbour"))];
    const query = await startPrometheus(cluster, targets);
    const nodes = ["n1", "n2", "n3"].map((name) => cluster.process(name));
    const named = (alerts) =>
      alerts
        .map(({ alertname, member, instance, role }) => `${alertname} ${member ?? instance ?? role ?? ""}`.trim())
        .sort();
    const expectFiring = (...expected) =>
      eventually(
        async () => expect(named(await query('ALERTS{alertstate="firing",cluster="main"}'))).toEqual(expected.sort()),
        { timeoutMs: 60_000, intervalMs: 250 },
      );
    await eventually(async () => expect(await query("up == 1")).toHaveLength(targets.length));

    await cluster.client.membership.transferLeadership({});
    for (const node of nodes) {
      await node.restart();
      await settle(cluster);
    }
    await eventually(async () => expect(await query('ALERTS{cluster="main"}')).toEqual([]));
    expect(await query('last_over_time(ALERTS{alertstate="firing",cluster="main"}[10m])')).toEqual([]);
    await cluster.client.membership.transferLeadership({});
    await eventually(async () => {
      const { leader } = await cluster.status();
      expect(await query('quorate_failure_tolerance{cluster="main"}')).toMatchObject([{ instance: leader }]);
    });

    await cluster.client.ownership.assignKey({ key: "measured", home: "n1" });
    await cluster.json("member", "promote", "nobody");
    await cluster.cli("backup", join(cluster.dir, "backup"));
    const panels = JSON.parse(read("deploy/grafana/dashboards/quorate.json")).panels.flatMap((panel) => panel.targets);
    for (const { expr } of panels) await query(expr.replaceAll("$__rate_interval", "1m").replaceAll("$cluster", ".*"));
    const used = [...rules, ...panels].flatMap(({ expr }) => expr.match(/\b(quorate|process)_\w+/g) ?? []);
    await eventually(async () => {
      const exported = (await query('count by (__name__) ({job=~"quorate-.*"})')).map(({ __name__ }) => __name__);
      expect([...new Set(used)].filter((name) => !exported.includes(name))).toEqual([
        "quorate_backup_saved_timestamp_seconds",
      ]);
    });

    const [first, second] = await followers(cluster);
    await Promise.all([first.kill(), cluster.sink.kill()]);
    const down = (...services) => services.map(({ name }) => `QuorateServiceDown ${name}`);
    await expectFiring("QuorateNoFailureTolerance", `QuorateVoterDown ${first.name}`, ...down(first, cluster.sink));
    await Promise.all([second.kill(), cluster.sink.start()]);
    await expectFiring("QuorateNoLeader", ...down(first, second));
    await Promise.all(nodes.map((node) => node.kill()));
    await expectFiring("QuorateDown", ...down(...nodes));
    await Promise.all(nodes.map((node) => node.start()));
    await settle(cluster);
    await expectFiring();

    await cluster.local.run(["cert", "renew", cluster.local.credentials, "--days", "1"]);
    const expiring = cluster.local.processes.map(({ name }) => `QuorateCertificateExpiring ${name}`);
    await expectFiring(
      ...expiring,
      ...["node", "authority", "audit"].map((role) => `QuorateCertificateAboutToExpire ${role}`),
    );
    await cluster.local.run(["cert", "renew", cluster.local.credentials]);
    await expectFiring();
    expect(named(await query('last_over_time(ALERTS{alertstate="firing",cluster="neighbour"}[10m])'))).toEqual([
      "QuorateNoFailureTolerance",
    ]);
  },
);
