import { chmodSync, chownSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "../engine.ts";
import type { ControlPlane } from "./control-plane.ts";

export interface Machine {
  readonly plane: ControlPlane;
  readonly engine: Engine;
  readonly dir: string;
  /** What puts a container on the pods' network, but for its address. */
  readonly networkArgs: string[];
}

/** Runs an admitted pod's one container as its specification says, and reports its status as a kubelet would. */
export class Pod {
  readonly id: string;
  readonly #path: string;
  readonly #container;
  #stopping = false;
  #reported = "";

  constructor(
    private readonly machine: Machine,
    readonly pod,
    private readonly ip: string,
  ) {
    this.id = pod.metadata.uid;
    this.#path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
    [this.#container] = pod.spec.containers;
  }

  async run(): Promise<void> {
    const { engine } = this.machine;
    const { restartPolicy } = this.pod.spec;
    const args = await this.#runArgs();
    while (!this.#stopping) {
      let exitCode: number | undefined;
      const exited = engine.podman("run", ...args).then(
        () => (exitCode = 0),
        (error) => (exitCode = error.code),
      );
      while (exitCode === undefined) {
        const ready = await this.#probe();
        await this.#report("Running", ready, { running: {} });
        await Promise.race([exited, sleep(ready ? 2000 : 500)]);
      }
      const again =
        !this.#stopping && (restartPolicy === "Always" || (restartPolicy === "OnFailure" && exitCode !== 0));
      await this.#report(again ? "Running" : exitCode === 0 ? "Succeeded" : "Failed", false, {
        terminated: { exitCode },
      });
      if (!again) return;
      await sleep(1000);
    }
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    const grace = String(this.pod.spec.terminationGracePeriodSeconds);
    await this.machine.engine.podman("stop", "--ignore", "--time", grace, this.id);
  }

  async remove(): Promise<void> {
    await this.machine.plane.call("DELETE", this.#path, { gracePeriodSeconds: 0, preconditions: { uid: this.id } });
  }

  async #probe(): Promise<boolean> {
    const { startupProbe, livenessProbe, readinessProbe, ports } = this.#container;
    const wasReady = this.#reported.startsWith("Running true");
    try {
      for (const probe of wasReady ? [readinessProbe] : [startupProbe, livenessProbe, readinessProbe]) {
        const port = probe && ports.find(({ name }) => name === probe.httpGet.port).containerPort;
        if (probe) await this.machine.engine.get(`http://${this.ip}:${port}${probe.httpGet.path}`);
      }
      return true;
    } catch {
      return false;
    }
  }

  async #report(phase: string, ready: boolean, state): Promise<void> {
    if (this.#reported === `${phase} ${ready}`) return;
    this.#reported = `${phase} ${ready}`;
    const { name, image } = this.#container;
    const conditions = [{ type: "Ready", status: ready ? "True" : "False", lastTransitionTime: new Date() }];
    const containerStatuses = [{ name, image, imageID: image, ready, restartCount: 0, state }];
    const status = { phase, conditions, containerStatuses, podIP: this.ip, podIPs: [{ ip: this.ip }] };
    await this.machine.plane.call("PATCH", `${this.#path}/status`, { metadata: { uid: this.id }, status });
  }

  async #runArgs(): Promise<string[]> {
    const { image, command, args = [], volumeMounts, securityContext } = this.#container;
    const { runAsUser, runAsGroup } = this.pod.spec.securityContext;
    const options = ["--replace", "--name", this.id, "--pull=never", "--ip", this.ip, ...this.machine.networkArgs];
    options.push("--user", `${runAsUser}:${runAsGroup}`, "--cap-drop", securityContext.capabilities.drop.join());
    options.push(`--read-only=${securityContext.readOnlyRootFilesystem}`, "--read-only-tmpfs=false");
    for (const [name, value] of this.#variables()) options.push("--env", `${name}=${value}`);
    for (const { name, mountPath, readOnly } of volumeMounts) {
      const source = await this.#directoryOf(this.pod.spec.volumes.find((volume) => volume.name === name));
      options.push("--volume", `${source}:${mountPath}:${readOnly ? "ro" : "rw"}`);
    }
    return [...options, ...(command ? ["--entrypoint", JSON.stringify(command)] : []), image, ...args];
  }

  #variables(): Map<string, string> {
    const { name: podName, labels } = this.pod.metadata;
    const fieldAt = (path: string) => (path === "metadata.name" ? podName : (labels[/\['(.*)'\]/.exec(path)[1]] ?? ""));
    const variables = new Map();
    for (const { name, value, valueFrom } of this.#container.env) {
      const expanded = value?.replaceAll(/\$\((\w+)\)/g, (whole, earlier) => variables.get(earlier) ?? whole);
      variables.set(name, expanded ?? fieldAt(valueFrom.fieldRef.fieldPath));
    }
    return variables;
  }

  async #directoryOf({ name, persistentVolumeClaim, projected }): Promise<string> {
    const { plane, dir } = this.machine;
    const { fsGroup } = this.pod.spec.securityContext;
    const find = (kind: string, name: string) =>
      plane.get(`/api/v1/namespaces/${this.pod.metadata.namespace}/${kind}/${name}`);
    const claim = persistentVolumeClaim && (await find("persistentvolumeclaims", persistentVolumeClaim.claimName));
    const directory = join(dir, claim?.spec.volumeName ?? `${this.id}-${name}`);
    mkdirSync(directory, { recursive: true });
    chownSync(directory, 0, fsGroup);
    chmodSync(directory, 0o2770);
    for (const { secret, configMap } of projected?.sources ?? []) {
      const { data } = await (secret ? find("secrets", secret.name) : find("configmaps", configMap.name));
      for (const { key, path } of secret?.items ?? Object.keys(data).map((key) => ({ key, path: key }))) {
        const content = Buffer.from(data[key], secret ? "base64" : "utf8");
        writeFileSync(join(directory, path), content, { mode: projected.defaultMode });
      }
    }
    return directory;
  }
}
