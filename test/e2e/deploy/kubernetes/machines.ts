import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "../engine.ts";
import type { ControlPlane } from "./control-plane.ts";
import { type Machine, Pod } from "./pod.ts";

const network = "pods";
const subnet = "10.244.0";

/**
 * Stands in for what needs cgroups or a cloud: the kubelets, a provisioner of volumes, and DNS with the service proxy.
 * A hosts file leads each service's name to the addresses that the real controller has published for it.
 */
export class Machines {
  readonly #machine: Machine;
  readonly #hosts: string;
  readonly #pods = new Map<string, { pod: Pod; ended: Promise<void> }>();
  readonly #handled = new Set<string>();
  readonly #errors: unknown[] = [];
  #loop: Promise<void> | undefined;
  #closed = false;

  constructor(plane: ControlPlane, engine: Engine, dir: string) {
    mkdirSync(dir);
    this.#hosts = join(dir, "hosts");
    const order = join(dir, "nsswitch.conf");
    writeFileSync(this.#hosts, "");
    writeFileSync(order, "hosts: files\n");
    const mounts = ["--volume", `${this.#hosts}:/etc/hosts:ro`, "--volume", `${order}:/etc/nsswitch.conf:ro`];
    this.#machine = { plane, engine, dir, networkArgs: ["--network", network, "--no-hosts", ...mounts] };
  }

  /** Registers one machine for each item of `zones`. */
  async start(zones: string[]): Promise<void> {
    const { plane, engine } = this.#machine;
    await engine.podman("network", "create", "--disable-dns", "--subnet", `${subnet}.0/24`, network);
    for (const [at, zone] of zones.entries()) {
      const labels = { "topology.kubernetes.io/zone": zone, "kubernetes.io/hostname": `machine-${at}` };
      const status = { allocatable: { cpu: "8", memory: "32Gi", pods: "110" } };
      await plane.call("POST", "/api/v1/nodes", { metadata: { name: `machine-${at}`, labels }, status });
    }
    this.#loop = (async () => {
      for (; !this.#closed; await sleep(300)) await this.#reconcile().catch((error) => this.#errors.push(error));
    })();
  }

  /** As `kubectl exec` would. */
  exec(name: string, ...argv: string[]): Promise<string> {
    return this.#machine.engine.podman("exec", this.#newest(name).id, ...argv);
  }

  logsOf(name: string, lines = 15): Promise<string> {
    return this.#machine.engine.exec(["sh", "-c", `podman logs --tail ${lines} ${this.#newest(name).id} 2>&1 || true`]);
  }

  async logs(): Promise<string> {
    const names = new Set([...this.#pods.values()].map(({ pod }) => pod.pod.metadata.name));
    const logs = await Promise.all([...names].map(async (name) => `--- ${name}\n${await this.logsOf(name)}`));
    return [...logs, ...this.#errors.slice(-10)].join("\n");
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#loop;
    await Promise.all([...this.#pods.values()].map(({ pod, ended }) => pod.stop().then(() => ended)));
  }

  #newest(prefix: string): Pod {
    return [...this.#pods.values()].findLast(({ pod }) => pod.pod.metadata.name.startsWith(prefix)).pod;
  }

  async #reconcile(): Promise<void> {
    const { plane } = this.#machine;
    const noted = (work: Promise<void>) => work.catch((error) => void this.#errors.push(error));
    for (const claim of (await plane.get("/api/v1/persistentvolumeclaims")).items) {
      if (this.#isNew(claim.metadata.uid)) await this.#provision(claim);
    }
    for (const admitted of (await plane.get("/api/v1/pods")).items.filter(({ spec }) => spec.nodeName)) {
      const { uid, deletionTimestamp } = admitted.metadata;
      if (this.#isNew(uid)) {
        const pod = new Pod(this.#machine, admitted, `${subnet}.${this.#pods.size + 2}`);
        this.#pods.set(uid, { pod, ended: noted(pod.run()) });
      }
      const { pod, ended } = this.#pods.get(uid);
      if (deletionTimestamp && this.#isNew(`${uid} deleted`))
        void noted(
          pod
            .stop()
            .then(() => ended)
            .then(() => pod.remove()),
        );
    }
    await this.#publish();
  }

  #isNew(key: string): boolean {
    return !this.#handled.has(key) && Boolean(this.#handled.add(key));
  }

  async #provision({ metadata: { uid, name, namespace }, spec: { accessModes, resources } }): Promise<void> {
    const hostPath = { path: join(this.#machine.dir, uid) };
    const spec = { accessModes, capacity: resources.requests, hostPath, claimRef: { uid, name, namespace } };
    await this.#machine.plane.call("POST", "/api/v1/persistentvolumes", { metadata: { name: uid }, spec });
  }

  async #publish(): Promise<void> {
    const { items } = await this.#machine.plane.get("/apis/discovery.k8s.io/v1/endpointslices");
    const lines = items.flatMap(({ metadata, endpoints }) => {
      const service = `${metadata.labels["kubernetes.io/service-name"]}.${metadata.namespace}.svc`;
      const ready = (endpoints ?? []).filter(({ conditions }) => conditions.ready);
      return ready.map(
        ({ addresses, hostname }) => `${addresses[0]} ${service} ${hostname ? `${hostname}.${service}` : ""}`,
      );
    });
    // In place and at one length, so that no reader finds it empty.
    writeFileSync(this.#hosts, `127.0.0.1 localhost\n${lines.join("\n")}\n`.padEnd(4000, "\n"), { flag: "r+" });
  }
}
