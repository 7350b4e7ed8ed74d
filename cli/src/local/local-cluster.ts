import { join } from "node:path";
import { type Client, type ClientOptions, createClient } from "@quorate/client";
import { readTextFile } from "@quorate/runtime/files";
import { type RunningCommand, runCommand, type SpawnOptions } from "./run-command.ts";
import { ServiceProcess } from "./service-process.ts";

export interface LocalClusterOptions extends Omit<SpawnOptions, "cwd"> {
  /** The path of quorate.mjs. */
  program: string;
  /** Holds the credentials and every data directory. */
  dir: string;
}

export interface ServiceOptions {
  args?: string[] | undefined;
  env?: SpawnOptions["env"];
}

export interface NodeOptions extends ServiceOptions {
  /** Where it listens, if that is not the address at which others reach it. */
  listen?: string | undefined;
  zone?: string | undefined;
  /** The authorities' URLs. */
  join?: string[] | undefined;
  dataDir?: string | undefined;
}

/** The processes of one cluster on this machine. It defines them; the caller starts them. */
export class LocalCluster {
  readonly processes: ServiceProcess[] = [];
  readonly credentials: string;
  readonly tokenFile: string;
  readonly #commands = new Set<RunningCommand>();
  readonly #clients: Client[] = [];
  #closed = false;

  constructor(readonly options: LocalClusterOptions) {
    this.credentials = join(options.dir, "credentials");
    this.tokenFile = join(this.credentials, "admin.token");
  }

  get token(): string {
    return readTextFile(this.tokenFile).trim();
  }

  /** Runs `quorate ARGS`. */
  run(args: string[], options: SpawnOptions = {}): RunningCommand {
    this.#assertOpen();
    const command = runCommand(this.options.program, args, options);
    this.#commands.add(command);
    command.child.once("close", () => this.#commands.delete(command));
    return command;
  }

  /** Makes the credentials, unless they are there. */
  async init(): Promise<void> {
    await this.#succeed(["init", this.credentials]);
  }

  /** Resolves to the new token. Running authorities take a moment to notice it. */
  async createToken(name: string, scopes: string[], prefix?: string): Promise<string> {
    const limits = [...scopes.flatMap((scope) => ["--scope", scope]), ...(prefix ? ["--prefix", prefix] : [])];
    return this.#succeed(["token", "create", name, ...limits, "--credentials", join(this.credentials, "authority")]);
  }

  connect(
    urls: readonly string[],
    token: ClientOptions["token"] = this.token,
    options: Partial<ClientOptions> = {},
  ): Client {
    const client = createClient({ ...options, urls, token });
    this.#clients.push(client);
    return client;
  }

  defineNode(name: string, address: string, options: NodeOptions = {}): ServiceProcess {
    const dataDir = options.dataDir ?? join(this.options.dir, name);
    const flags = ["--name", name, "--listen", options.listen ?? address, "--data-dir", dataDir];
    if (options.listen) flags.push("--advertise", address);
    if (options.zone) flags.push("--zone", options.zone);
    if (options.join) flags.push("--join", options.join.join(","));
    return this.#define("node", name, address, flags, options, dataDir);
  }

  defineAuthority(
    name: string,
    address: string,
    nodes: string[],
    audit?: string,
    options: ServiceOptions = {},
  ): ServiceProcess {
    const flags = ["--listen", address];
    if (nodes.length > 0) flags.push("--nodes", nodes.join(","));
    if (audit) flags.push("--audit", audit);
    return this.#define("authority", name, address, flags, options, join(this.options.dir, name));
  }

  defineSink(address: string, nodes: string[], options: ServiceOptions = {}): ServiceProcess {
    const dataDir = join(this.options.dir, "audit");
    const flags = ["--listen", address, "--data-dir", dataDir, "--nodes", nodes.join(",")];
    return this.#define("audit", "audit", address, flags, options, dataDir);
  }

  /** Ends every process and client, for good. */
  async close(how: "stop" | "kill"): Promise<void> {
    this.#closed = true;
    for (const command of this.#commands) command.child.kill("SIGKILL");
    await Promise.all(this.#clients.map((client) => client.close()));
    await Promise.allSettled([...this.#commands, ...this.processes.map((each) => each[how]())]);
  }

  #define(
    role: string,
    name: string,
    address: string,
    flags: string[],
    extra: ServiceOptions,
    dataDir: string,
  ): ServiceProcess {
    this.#assertOpen();
    const { dir: _, env, ...spawning } = this.options;
    const args = ["serve", role, ...flags, "--credentials", join(this.credentials, role), ...(extra.args ?? [])];
    const spec = { ...spawning, name, address, dataDir, args, env: { ...env, ...extra.env } };
    const service = new ServiceProcess(spec);
    this.processes.push(service);
    return service;
  }

  async #succeed(args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.run(args);
    if (status !== 0) throw new Error(stderr.trim().replace(/^error: /, ""));
    return stdout.trim();
  }

  #assertOpen(): void {
    if (this.#closed) throw new Error("the cluster has been shut down");
  }
}
