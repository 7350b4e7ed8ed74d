import { type ChildProcess, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { eventually, type PortBlock } from "../../harness/index.ts";
import { run } from "../install.ts";

export const kubernetesPrograms = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kubectl",
  "helm",
];

// Not those that watch over machines, since no kubelet reports.
const controllers = [
  ["deployment", "replicaset", "statefulset", "job", "endpointslice", "disruption", "garbagecollector"],
  ["serviceaccount", "persistentvolume-binder", "pvc-protection", "root-ca-cert-publisher"],
].flat();

/** etcd, the API server, the controller manager and the scheduler, on loopback. */
export class ControlPlane {
  readonly caFile: string;
  readonly #token = randomUUID();
  readonly #children: ChildProcess[] = [];

  constructor(
    readonly dir: string,
    readonly url: string,
  ) {
    this.caFile = join(dir, "apiserver.crt");
  }

  async start(ports: PortBlock): Promise<void> {
    const at = (name: string) => join(this.dir, name);
    mkdirSync(this.dir);
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    writeFileSync(at("accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
    writeFileSync(at("tokens.csv"), `${this.#token},admin,1,system:masters\n`);
    writeFileSync(at("config"), JSON.stringify(this.#kubeconfig()));
    const [etcd, peer] = [`http://${await ports.take()}`, `http://${await ports.take()}`];
    this.#spawn("etcd", {
      "data-dir": at("etcd"),
      "listen-client-urls": etcd,
      "advertise-client-urls": etcd,
      "listen-peer-urls": peer,
    });
    this.#spawn("kube-apiserver", {
      "etcd-servers": etcd,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": new URL(this.url).port,
      "endpoint-reconciler-type": "none",
      "cert-dir": this.dir,
      "token-auth-file": at("tokens.csv"),
      "authorization-mode": "RBAC",
      "service-account-issuer": this.url,
      "service-account-key-file": at("accounts.key"),
      "service-account-signing-key-file": at("accounts.key"),
      "service-cluster-ip-range": "10.96.0.0/24",
      "disable-admission-plugins": "TaintNodesByCondition",
      "feature-gates": "PodTopologyLabelsAdmission=true",
    });
    await eventually(() => this.call("GET", "/readyz"), {
      what: "the API server",
      timeoutMs: 120_000,
      intervalMs: 500,
    });
    const common = { kubeconfig: at("config"), "secure-port": 0, "leader-elect": false };
    this.#spawn("kube-controller-manager", { ...common, controllers: controllers.join() });
    this.#spawn("kube-scheduler", common);
  }

  /** A PATCH is a JSON merge patch. */
  async call(method: string, path: string, body?: unknown): Promise<string> {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const payload = JSON.stringify(body) ?? "";
    const headers = {
      authorization: `Bearer ${this.#token}`,
      "content-type": type,
      "content-length": Buffer.byteLength(payload),
    };
    const sent = request(this.url + path, { method, headers, ca: readFileSync(this.caFile) }).end(payload);
    const [response] = await once(sent, "response");
    const answer = await text(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return answer;
  }

  async get(path: string) {
    return JSON.parse(await this.call("GET", path));
  }

  /** Runs kubectl or helm. */
  async run(program: string, ...args: string[]): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.dir, KUBECONFIG: join(this.dir, "config") };
    return (await run(program, args, { env })).stdout;
  }

  async close(): Promise<void> {
    const running = this.#children.filter((child) => child.kill("SIGKILL"));
    await Promise.all(running.map((child) => once(child, "exit")));
  }

  #kubeconfig() {
    return {
      clusters: [{ name: "test", cluster: { server: this.url, "certificate-authority": this.caFile } }],
      users: [{ name: "admin", user: { token: this.#token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: "admin" } }],
      "current-context": "test",
    };
  }

  #spawn(program: string, flags: Record<string, unknown>): void {
    const log = openSync(join(this.dir, `${program}.log`), "w");
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    this.#children.push(spawn(program, args, { stdio: ["ignore", log, log] }));
  }
}
