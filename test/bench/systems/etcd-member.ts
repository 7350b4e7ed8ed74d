import { type ChildProcess, spawn } from "node:child_process";
import { eventually } from "../../e2e/harness/index.ts";
import type { Stubs } from "./stubs.ts";
import { electionMs, heartbeatMs, type Member } from "./system.ts";
import { connectToEtcd } from "./unary.ts";

const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** One etcd process, with etcd's defaults. */
export class EtcdMember implements Member {
  readonly stubs: Stubs;
  id = "";
  /** When it last began to answer. */
  upSince = 0;
  /** Matters at the first start only. */
  initial: { members: EtcdMember[]; state: "new" | "existing" } = { members: [], state: "new" };
  #child: ChildProcess | undefined;
  #exited: Promise<unknown> = Promise.resolve();

  constructor(
    readonly name: string,
    readonly dataDir: string,
    readonly clientAddress: string,
    readonly peerAddress: string,
    /** Differs from `peerAddress` behind a proxy. */
    readonly peerListen: string,
  ) {
    this.stubs = connectToEtcd(clientAddress);
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const flags = {
      name: this.name,
      "data-dir": this.dataDir,
      "listen-client-urls": `http://${this.clientAddress}`,
      "advertise-client-urls": `http://${this.clientAddress}`,
      "listen-peer-urls": `http://${this.peerListen}`,
      "initial-advertise-peer-urls": `http://${this.peerAddress}`,
      "initial-cluster": this.initial.members.map(({ name, peerAddress }) => `${name}=http://${peerAddress}`).join(),
      "initial-cluster-state": this.initial.state,
      "heartbeat-interval": heartbeatMs,
      "election-timeout": electionMs,
    };
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    // With only PATH, no ETCD_* variable changes its settings.
    const child = spawn("etcd", args, { stdio: "ignore", env: { PATH: process.env.PATH } });
    this.#child = child;
    running.add(child);
    this.#exited = new Promise((resolve) => child.once("close", resolve)).then(() => running.delete(child));
    const status = await eventually(() => this.status(), { what: `etcd ${this.name} to start`, intervalMs: 10 });
    this.id = status.header.memberId;
    this.upSince = performance.now();
  }

  status(): Promise<{ header: { memberId: string }; leader?: string; raftAppliedIndex?: string }> {
    return this.stubs.call("Maintenance/Status", {}, 2000);
  }

  kill(signal: NodeJS.Signals): Promise<unknown> {
    this.#child?.kill(signal);
    return this.#exited;
  }

  pause(): void {
    this.#child?.kill("SIGSTOP");
  }

  resume(): void {
    this.#child?.kill("SIGCONT");
  }
}
