import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DescService, MessageInitShape } from "@bufbuild/protobuf";
import { createClient, type Client as GeneratedClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { type Member, type PolicySchema, Role } from "@quorate/api/v1/roster";
import {
  type CommandResult,
  eventually,
  LocalCluster,
  type NodeOptions,
  type PortBlock,
  type RunningCommand,
  type ServiceProcess,
  type SpanCollector,
} from "@quorate/cli/local";
import type { Client } from "@quorate/client";
import { bundlePath } from "./bundle.ts";
import { Network } from "./network.ts";

export interface ClusterOptions {
  /** Starts n1 to nN, and gives them to the authorities as `--nodes`. Default 3. */
  nodes?: number;
  /** How many of them vote before the cluster is handed over. Default: all, or the target if that is lower. */
  voters?: number;
  /** For `bootstrap`. Default: the product's, automatic promotion up to five voters. */
  policy?: MessageInitShape<typeof PolicySchema>;
  /** False leaves every node blank. */
  bootstrap?: boolean;
  /** The nodes admit themselves with `--join`. Default: the harness adds them. */
  join?: boolean;
  /** The zones of n1, n2 and so on. */
  zones?: string[];
  /** Named `authority`, `authority2` and so on. Default 1. */
  authorities?: number;
  /** False runs no sink. */
  audit?: boolean;
  /** Sends every span to `cluster.collector`. */
  traces?: boolean;
  /** Puts the nodes behind `cluster.network`. */
  proxies?: boolean;
  /** The quorate.mjs that makes the credentials and runs the services. Default: the one under test. */
  program?: string;
  nodeArgs?: string[];
  authorityArgs?: string[];
  auditArgs?: string[];
  /** For every service. */
  env?: Record<string, string>;
}

export interface ExtraNodeOptions extends Omit<NodeOptions, "join" | "listen"> {
  join?: boolean | undefined;
  /** Default: a new one. */
  address?: string;
}

export class Cluster {
  readonly dir = mkdtempSync(join(tmpdir(), "quorate-test-"));
  /** Has `credentials`, `tokenFile`, `createToken`, `connect` and every process. */
  readonly local: LocalCluster;
  readonly network = new Network();
  /** The authorities' URLs. */
  readonly urls: string[] = [];
  readonly #sessions: Http2SessionManager[] = [];
  readonly #backs = new Map<string, string>();
  readonly #lines: string[] = [];
  #client: Client | undefined;

  constructor(
    readonly options: ClusterOptions,
    /** `ports.take()` gives a free address. */
    readonly ports: PortBlock,
    readonly collector: SpanCollector,
  ) {
    this.local = new LocalCluster({
      program: options.program ?? bundlePath(),
      dir: this.dir,
      env: { ...(options.traces ? collector.env : {}), ...options.env },
      execArgv: options.proxies ? Network.execArgv : [],
    });
  }

  get url(): string {
    return this.urls[0] ?? "";
  }

  /** The admin's. */
  get token(): string {
    return this.local.token;
  }

  /** The SDK, as admin. */
  get client(): Client {
    this.#client ??= this.local.connect(this.urls);
    return this.#client;
  }

  get authority(): ServiceProcess {
    return this.process("authority");
  }

  get sink(): ServiceProcess {
    return this.process("audit");
  }

  /** The process that was last defined under this name: `n1`, `authority2`, `audit`. */
  process(name: string): ServiceProcess {
    const found = this.local.processes.findLast((each) => each.name === name);
    if (!found) throw new Error(`the cluster has no process named ${name}`);
    return found;
  }

  /** Defines a node without starting it. A name used before keeps its data directory, unless `dataDir` is given. */
  async defineNode(name: string, options: ExtraNodeOptions = {}): Promise<ServiceProcess> {
    const address = options.address ?? (await this.ports.take());
    if (this.options.proxies && !this.#backs.has(address)) {
      const back = await this.ports.take();
      this.#backs.set(address, back);
      await this.network.proxy(name, address, back);
    }
    const args = [...(this.options.nodeArgs ?? []), ...(options.args ?? [])];
    const extra = { args, listen: this.#backs.get(address), join: options.join ? this.urls : undefined };
    return this.adopt(this.local.defineNode(name, address, { ...options, ...extra }));
  }

  async startNode(name: string, options: ExtraNodeOptions = {}): Promise<ServiceProcess> {
    return (await this.defineNode(name, options)).start();
  }

  /** Takes a process that was defined through `local` into the network and the combined log. */
  adopt(service: ServiceProcess): ServiceProcess {
    this.network.track(service);
    const note = (line: string): void => {
      if (this.#lines.push(`${service.name.padEnd(10)} ${line}`) > 2000) this.#lines.splice(0, 1000);
    };
    return service.on("line", note).on("crash", note);
  }

  /** Runs the CLI as admin. The promise also has `child` and the `output` so far, for commands that stay up. */
  cli(...args: string[]): RunningCommand {
    return this.local.run(args, { env: { QUORATE_URL: this.urls.join(","), QUORATE_TOKEN: this.token } });
  }

  /** Runs the CLI with `--json`, and parses the response or the error. */
  async json(...args: string[]): Promise<CommandResult & { json: ReturnType<typeof JSON.parse> }> {
    const result = await this.cli(...args, "--json");
    return { ...result, json: JSON.parse(result.stdout) };
  }

  /** A generated gRPC client. An empty token sends no header. */
  raw<T extends DescService>(service: T, { url = this.url, token = this.token } = {}): GeneratedClient<T> {
    const sessionManager = new Http2SessionManager(url);
    this.#sessions.push(sessionManager);
    const authorize: Interceptor = (next) => (request) => {
      if (token) request.header.set("authorization", `Bearer ${token}`);
      return next(request);
    };
    return createClient(service, createGrpcTransport({ baseUrl: url, sessionManager, interceptors: [authorize] }));
  }

  /** Waits for a status that a quorum has confirmed. */
  status(): Promise<GetStatusResponse> {
    const confirmed = async (): Promise<GetStatusResponse | false> => {
      const status = await this.client.membership.getStatus({}, { timeoutMs: 5000 });
      return !status.stale && status;
    };
    return eventually(confirmed, { what: "a leader with a quorum" });
  }

  async member(name: string): Promise<Member | undefined> {
    return (await this.status()).members.find((member) => member.name === name);
  }

  /** Sorted names. */
  async voters(): Promise<string[]> {
    return (await this.status()).members.filter(({ role }) => role === Role.VOTER).map(({ name }) => name);
  }

  async leader(): Promise<ServiceProcess> {
    return this.process((await this.status()).leader);
  }

  /** The newest lines of all processes, in the order in which they arrived. */
  logs(lines = 150): string {
    return this.#lines.slice(-lines).join("\n");
  }

  async close(): Promise<void> {
    for (const sessions of this.#sessions) sessions.abort();
    await this.local.close("kill");
    this.network.close();
    this.collector.close();
    this.ports.release();
    await rm(this.dir, { recursive: true, force: true });
  }
}
