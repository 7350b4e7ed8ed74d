import { fileURLToPath } from "node:url";
import type { Client, ClientOptions } from "@quorate/client";
import { LocalCluster } from "../local/local-cluster.ts";
import { PortBlock } from "../local/port-block.ts";
import type { ServiceProcess } from "../local/service-process.ts";
import { KeptDirectory } from "./kept-directory.ts";

const loggedLines = 50;

/** The nodes, the authority and the clients of one test cluster. It has no audit sink. */
export class ClusterProcesses {
  readonly nodes: ServiceProcess[];
  readonly url: string;
  readonly #ports: PortBlock;
  readonly #directory: KeptDirectory;
  readonly #local: LocalCluster;
  readonly #closed = new AbortController();

  static async define(nodes: number): Promise<ClusterProcesses> {
    const ports = await PortBlock.reserve();
    const authority = await ports.take();
    const addresses: string[] = [];
    while (addresses.length < nodes) addresses.push(await ports.take());
    return new ClusterProcesses(ports, authority, addresses);
  }

  private constructor(ports: PortBlock, authority: string, addresses: string[]) {
    const env = withoutRunnerSettings();
    this.#ports = ports;
    this.#directory = new KeptDirectory(env);
    this.#local = new LocalCluster({
      program: fileURLToPath(new URL("./testing-service.mjs", import.meta.url)),
      dir: this.#directory.path,
      env,
      holds: this.#directory.hold,
      background: true,
    });
    this.nodes = addresses.map((address, index) => this.#local.defineNode(`n${index + 1}`, address));
    this.#local.defineAuthority("authority", authority, addresses);
    this.url = `http://${authority}`;
  }

  get token(): string {
    return this.#local.token;
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  async start(): Promise<void> {
    await Promise.all([this.#directory.ready, ...this.#local.processes.map((each) => each.start())]);
  }

  connect({ urls = [this.url], token, ...options }: Partial<ClientOptions> = {}): Client {
    this.closed.throwIfAborted();
    return this.#local.connect(urls, token, options);
  }

  logs(): string {
    return this.#local.processes.flatMap(({ logs }) => logs.slice(-loggedLines)).join("\n");
  }

  async close(): Promise<void> {
    this.#closed.abort(new Error("the cluster has been closed"));
    await this.#local.close("kill");
    this.#ports.release();
    await this.#directory.delete();
  }
}

/** Loaders, debuggers, coverage and tracing are meant for the program under test, and would slow or break a service. */
function withoutRunnerSettings(): Record<string, undefined> {
  const tracing = Object.keys(process.env).filter((name) => name.startsWith("OTEL_"));
  // Under Yarn's Plug'n'Play, NODE_OPTIONS is how a node finds SQLite.
  const loaders = process.versions.pnp ? [] : ["NODE_OPTIONS"];
  const names = [...tracing, ...loaders, "NODE_V8_COVERAGE", "NODE_EXTRA_CA_CERTS"];
  return Object.fromEntries(names.map((name) => [name, undefined]));
}
