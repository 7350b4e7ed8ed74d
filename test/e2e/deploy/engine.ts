import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../harness/index.ts";
import { run } from "./install.ts";

export const enginePrograms = ["podman", "crun", "catatonit", "unshare", "nsenter", "ip", "iptables", "curl"];

const settings = (dir: string) => `
[containers]
cgroups = "disabled"
log_driver = "k8s-file"
default_ulimits = []
[network]
network_backend = "netavark"
network_config_dir = "${dir}/networks"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
runtime = "crun"
tmp_dir = "${dir}/run"
`;

const storage = (dir: string) => `
[storage]
driver = "overlay"
graphroot = "${dir}/storage"
runroot = "${dir}/run/storage"
`;

// crun refuses a hybrid cgroup layout. The first process ends when its input does, so the test's death ends them all.
// With Debian 12's netavark, a new container can change the bridge's MAC address. Unless that is announced, the others
// cannot reach the name server for most of a minute.
const firstProcess = `
ip link set lo up
echo 1 >/proc/sys/net/ipv4/conf/all/arp_notify
umount /sys/fs/cgroup/unified 2>/dev/null
podman system service --time 0 "$DOCKER_HOST" &
read -r _`;

/** Podman, with storage of its own, in namespaces of its own. Its containers, mounts and networks end with it. */
export class Engine {
  private constructor(
    readonly env: NodeJS.ProcessEnv,
    private readonly child: ChildProcess,
    private readonly pid: string,
  ) {}

  static async start(dir: string): Promise<Engine> {
    mkdirSync(dir, { recursive: true });
    const [conf, storageConf, socket] = ["containers.conf", "storage.conf", "api"].map((name) => join(dir, name));
    writeFileSync(conf, settings(dir));
    writeFileSync(storageConf, storage(dir));
    writeFileSync(join(dir, "config.json"), "{}");
    const own = { CONTAINERS_CONF: conf, CONTAINERS_STORAGE_CONF: storageConf, DOCKER_HOST: `unix://${socket}` };
    const env = { ...process.env, ...own, DOCKER_CONFIG: dir, TMPDIR: dir };
    const namespaces = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
    const args = [...namespaces, "catatonit", "--", "sh", "-c", firstProcess];
    const child = spawn("unshare", args, { env, stdio: ["pipe", "ignore", "ignore"] });
    await eventually(() => existsSync(socket), { what: "Podman's socket" });
    return new Engine(env, child, readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim());
  }

  /** Gives the command's output. Only with `online` can it reach anything but the containers. */
  async exec(argv: string[], { online = false } = {}): Promise<string> {
    const namespaces = ["--target", this.pid, "--mount", "--pid", ...(online ? [] : ["--net"])];
    return (await run("nsenter", [...namespaces, ...argv], { env: this.env, maxBuffer: 2 ** 26 })).stdout;
  }

  podman(...args: string[]): Promise<string> {
    return this.exec(["podman", ...args]);
  }

  /** Rejects unless the status is 2xx. */
  get(url: string): Promise<string> {
    return this.exec(["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--max-time", "5", url]);
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    await once(this.child, "exit");
  }
}
