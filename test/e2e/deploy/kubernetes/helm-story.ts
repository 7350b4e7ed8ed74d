import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { bundlePath, eventually, PortBlock, repositoryRoot } from "../../harness/index.ts";
import { post, staticSetup } from "../../testing/access.ts";
import { publicCertificate } from "../../testing/certificate.ts";
import type { Engine } from "../engine.ts";
import { image } from "../image.ts";
import { run } from "../install.ts";
import { ControlPlane } from "./control-plane.ts";
import { Machines } from "./machines.ts";

const chart = join(repositoryRoot, "deploy/helm/quorate");
const patiently = (check) => eventually(check, { timeoutMs: 90_000, intervalMs: 500 });

/** The tests tell one story, in order, as docs/kubernetes.md does. */
export function helmStory(engine: () => Engine): void {
  let dir: string;
  let ports: PortBlock;
  let plane: ControlPlane;
  let machines: Machines;

  const kubectl = (...args) => plane.run("kubectl", "--namespace", "prod", ...args);
  const helm = (...args) => plane.run("helm", "--namespace", "prod", ...args);
  const upgrade = (...args) => helm("upgrade", "quorate", chart, "--reuse-values", "--timeout", "3m", ...args);
  // The backup pod has the administrator's token, the URL and the CA.
  const cli = async (...args) => JSON.parse(await machines.exec("quorate-backup-0", "quorate", ...args, "--json"));
  const roles = async () =>
    (await cli("status", "--wait-healthy")).members.map(({ role }) => role.slice(5, 6)).join("");
  // kubectl's own wait goes by name, and never ends if the next pod of that name is there when it starts to watch.
  const deletePods = async (...which) => {
    const doomed = (await kubectl("get", "pod", ...which, "--output=custom-columns=:metadata.uid")).match(/\S+/g);
    await kubectl("delete", "pod", ...which, "--wait=false");
    await patiently(async () => {
      const { items } = await plane.get("/api/v1/pods");
      expect(items.filter(({ metadata }) => doomed.includes(metadata.uid))).toEqual([]);
    });
  };

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "quorate-helm-"));
    ports = await PortBlock.reserve();
    plane = new ControlPlane(join(dir, "plane"), `https://${await ports.take()}`);
    machines = new Machines(plane, engine(), join(dir, "machines"));
    await plane.start(ports);
    await machines.start(["a", "a", "a", "b", "c"]);
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await plane.call("POST", "/api/v1/namespaces", { metadata: { name: "prod", labels } });

    await run(process.execPath, [bundlePath(), "init", "credentials"], { cwd: dir });
    const { cert, key } = publicCertificate(dir, "DNS:quorate.prod.svc");
    const secrets = {
      ...Object.fromEntries(["node", "authority", "audit"].map((role) => [role, [`${dir}/credentials/${role}`]])),
      admin: [`${dir}/credentials/admin.token`],
      tls: [`tls.key=${key}`, `tls.crt=${cert}`, `ca.crt=${cert}`],
    };
    for (const [name, sources] of Object.entries(secrets)) {
      await kubectl("create", "secret", "generic", `quorate-${name}`, ...sources.map((each) => `--from-file=${each}`));
    }
  }, 300_000);
  beforeEach(() => onTestFailed(async () => console.error(await kubectl("get", "pods,pvc"), await machines.logs())));
  afterAll(async () => {
    await machines?.close();
    await plane?.close();
    ports.release();
    rmSync(dir, { recursive: true, force: true });
  });

  test("the chart names what is missing or misspelt, and renders its alerts", async () => {
    const render = (...values) => helm("template", "quorate", chart, ...values);
    const least = ["--set", "image=quorate,authority.insecurePlaintext=true"];
    await expect(render("--set", "image=quorate")).rejects.toThrow("set either authority.tlsSecret");
    await expect(render(...least, "--set", "node.replica=5")).rejects.toThrow("'replica' not allowed");
    const numbers = await render(...least, "--set-json", 'bootstrap.args=["--max-keys",2000000],env.BYTES=67108864');
    expect(numbers).toContain('["bootstrap", "--max-keys", "2000000"]');
    expect(numbers).toContain('value: "67108864"');
    const rules = `monitoring.rules=${repositoryRoot}/deploy/alerts.yml`;
    const rendered = await render(...least, "--set", "monitoring.enabled=true", "--set-file", rules);
    const { spec } = parseAllDocuments(rendered)
      .find((each) => each.get("kind") === "PrometheusRule")
      .toJS();
    expect(spec.groups.flatMap((group) => group.rules.map(({ alert }) => alert))).toContain("QuorateDown");
  });

  test("an install gives three voters in three zones, with TLS, an audit trail and backups", async () => {
    const values = `image=${image},authority.tlsSecret=quorate-tls,backup.enabled=true,backup.every=5s`;
    await helm("install", "quorate", chart, "--set", values, "--wait", "--timeout", "3m");
    await patiently(async () => expect(await roles()).toBe("VVV"));
    await patiently(async () =>
      expect((await cli("status")).members.map(({ zone }) => zone).sort()).toEqual(["a", "b", "c"]),
    );
    await patiently(async () => expect((await cli("doctor")).findings).toEqual([]));
    await cli("key", "assign", "kept", "quorate-node-0");
  });

  test("a drain evicts one node, and not a second", async () => {
    const evict = (name) =>
      plane.call("POST", `/api/v1/namespaces/prod/pods/${name}/eviction`, {
        apiVersion: "policy/v1",
        kind: "Eviction",
        metadata: { name },
      });
    await evict("quorate-node-0");
    await expect(evict("quorate-node-1")).rejects.toThrow("would violate the pod's disruption budget");
  });

  test("an upgrade restarts the nodes in turn, and scaling up admits a learner", async () => {
    const before = await cli("status");
    await upgrade("--set", "node.replicas=4,node.heapMiB=900", "--wait");
    expect(await roles()).toBe("VVVL");
    const { items } = await plane.get("/api/v1/pods?labelSelector=app.kubernetes.io/component=node");
    const created = items.map(({ metadata }) => Date.parse(metadata.creationTimestamp));
    const ready = items.map(({ status }) => Date.parse(status.conditions[0].lastTransitionTime));
    expect([created[0] > ready[1], created[1] > ready[2]]).toEqual([true, true]);
    expect((await cli("status")).clusterId).toBe(before.clusterId);
  });

  test("scaling down is refused until the member has been removed", async () => {
    await expect(upgrade("--set", "node.replicas=3")).rejects.toThrow("upgrade-check");
    expect(await machines.logsOf("quorate-upgrade-check")).toContain(
      "first run `quorate member remove quorate-node-3`",
    );
    await cli("member", "remove", "quorate-node-3");
    await upgrade("--set", "node.replicas=3");
    await kubectl("delete", "pvc", "data-quorate-node-3");
    expect(await roles()).toBe("VVV");
  });

  test("a member whose volume was lost is reseated, and no upgrade starts meanwhile", async () => {
    await kubectl("delete", "pvc", "data-quorate-node-1", "--wait=false");
    await deletePods("quorate-node-1");
    await patiently(async () => expect((await cli("status")).members[1].health).toBe("HEALTH_DISK_LOST"));
    await expect(upgrade()).rejects.toThrow("upgrade-check");
    await cli("member", "reseat", "quorate-node-1");
    expect(await roles()).toBe("VVV");
  });

  test("a lost quorum is recovered in paused pods", async () => {
    const restartPaused = async (paused) => {
      await upgrade("--no-hooks", "--set", `node.paused=${paused}`);
      await deletePods("--selector", "app.kubernetes.io/component=node");
    };
    await kubectl("delete", "pvc", "data-quorate-node-1", "data-quorate-node-2", "--wait=false");
    await restartPaused(true);
    const recover = `cd /tmp; quorate recover inspect > 0.json
      quorate recover plan 0.json --gone quorate-node-1,quorate-node-2 --out peers.json
      quorate recover apply --peers peers.json`;
    await patiently(() => machines.exec("quorate-node-0", "sh", "-c", "quorate recover inspect"));
    await machines.exec("quorate-node-0", "sh", "-ec", recover);
    await restartPaused(false);
    await patiently(async () => expect(await roles()).toBe("VVV"));
    expect((await cli("key", "get", "kept")).ownership.home).toBe("quorate-node-0");
  });

  test("a service account's token has the scopes that are granted to its subject", async () => {
    const role = "system:service-account-issuer-discovery";
    await kubectl(
      "create",
      "clusterrolebinding",
      "discovery",
      `--clusterrole=${role}`,
      "--group=system:unauthenticated",
    );
    const issuer = ["--oidc-issuer", plane.url, "--oidc-audience", "quorate", "--oidc-ca-file", plane.caFile];
    const grant = ["--oidc-subject-grant", "system:serviceaccount:prod:reader=administration:read"];
    const { url, service } = await (await staticSetup()).start([...issuer, ...grant]);
    const statusWith = async (...args) =>
      (await post(url, "MembershipService/GetStatus", (await kubectl("create", "token", ...args)).trim())).status;
    await kubectl("create", "serviceaccount", "reader");
    expect(await statusWith("reader", "--audience", "quorate")).toBe(200);
    expect(await statusWith("default", "--audience", "quorate")).toBe(403);
    expect(await statusWith("reader")).toBe(401);
    await eventually(() => expect(service.logs.join()).toContain('unexpected \\"aud\\" claim value'));
  });
}
