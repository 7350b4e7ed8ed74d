import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { eventually, type PortBlock, repositoryRoot } from "../harness/index.ts";
import type { Image } from "./image.ts";
import { run } from "./install.ts";

interface Container {
  child: ChildProcess;
  output: string;
  status: Promise<number | null>;
}

/**
 * Stands in for a Docker engine. It runs the model that `docker-compose config` resolves as processes, with each
 * service's own command, environment, mounts, health check and dependencies. Only addresses and paths are rewritten:
 * each `service:port` becomes a loopback port, and each volume a directory.
 */
export class Project {
  readonly #addresses = new Map<string, string>();
  readonly #running = new Map<string, Container>();

  private constructor(
    readonly services,
    readonly image: Image,
    readonly dir: string,
  ) {}

  static async load(image: Image, dir: string, ports: PortBlock, collector: string): Promise<Project> {
    const config = await run("docker-compose", ["--profile", "*", "config", "--format", "json"], {
      cwd: repositoryRoot,
    });
    // The resolved model is itself a compose file, so dollar signs are still doubled.
    const project = new Project(JSON.parse(config.stdout.replaceAll("$$", "$")).services, image, dir);
    for (const [name, service] of Object.entries(project.services)) {
      for (const [, port] of JSON.stringify(service).matchAll(/0\.0\.0\.0:(\d+)/g)) {
        project.#addresses.set(`${name}:${port}`, await ports.take());
      }
    }
    project.#addresses.set("jaeger:4318", collector);
    return project;
  }

  address(hostAndPort: string): string {
    return this.#addresses.get(hostAndPort);
  }

  /** `docker compose up --wait`, for Quorate's services. */
  async up(profile?: string): Promise<void> {
    const started = new Map<string, Promise<void>>();
    const start = (name: string): Promise<void> => {
      if (!started.has(name)) started.set(name, launch(name));
      return started.get(name);
    };
    const launch = async (name: string): Promise<void> => {
      const waits = Object.entries(this.services[name].depends_on ?? {}).map(async ([other, { condition }]) => {
        if (!this.services[other].build) return;
        await start(other);
        await this.#reach(other, condition);
      });
      await Promise.all(waits);
      this.start(name);
    };
    const names = Object.keys(this.services).filter((name) => {
      const { build, profiles = [profile] } = this.services[name];
      return build && profiles.includes(profile);
    });
    await Promise.all(names.map(start));
    // Like the real one, this takes an exit for a failure unless some service waits for that job to complete.
    const awaited = (job: string) => names.map((name) => this.services[name].depends_on?.[job]?.condition);
    const done = "service_completed_successfully";
    await Promise.all(names.map((name) => this.#reach(name, awaited(name).includes(done) ? done : "service_healthy")));
  }

  /** Starts a service that is not running. One from another image needs the program that its entrypoint names. */
  start(name: string, program?: string): void {
    const child = this.#running.get(name)?.child;
    if (child && child.exitCode === null && child.signalCode === null) return;
    const { entrypoint, command } = this.services[name];
    this.#running.set(
      name,
      this.#create(name, [...(program ? [program] : (entrypoint ?? this.image.entrypoint)), ...command]),
    );
  }

  /** `docker compose run --rm`. Resolves to the output, and throws it if the command fails. */
  async run(name: string, ...args: string[]): Promise<string> {
    return this.#succeed(
      name,
      this.#create(name, [...(this.services[name].entrypoint ?? this.image.entrypoint), ...args]),
    );
  }

  async stop(name: string): Promise<void> {
    this.#running.get(name)?.child.kill();
    await this.#running.get(name)?.status;
  }

  async down(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((name) => this.stop(name)));
  }

  /** With no name, all of them. */
  removeVolume(name = ""): void {
    rmSync(join(this.dir, "volumes", name), { recursive: true });
  }

  logs(): string {
    return [...this.#running].map(([name, { output }]) => `--- ${name}\n${output.slice(-3000)}`).join("\n");
  }

  async #reach(name: string, condition: string): Promise<void> {
    if (condition === "service_completed_successfully") await this.#succeed(name, this.#running.get(name));
    if (condition !== "service_healthy") return;
    const [, ...check] = this.services[name].healthcheck.test;
    await eventually(() => this.#succeed(name, this.#spawn(name, check)), { timeoutMs: 60_000, intervalMs: 1000 });
  }

  async #succeed(name: string, container: Container): Promise<string> {
    if ((await container.status) !== 0) throw new Error(`${name} failed: ${container.output}`);
    return container.output;
  }

  #create(name: string, argv: string[]): Container {
    const mounts = (this.services[name].volumes ?? []).map((mount) => ({
      ...mount,
      at: this.#pathIn(name, mount.target),
    }));
    for (const { type, source, at } of mounts) {
      mkdirSync(dirname(at), { recursive: true });
      rmSync(at, { force: true });
      if (type === "bind") {
        writeFileSync(at, this.#readdress(name, readFileSync(source, "utf8")));
      } else {
        mkdirSync(join(this.dir, "volumes", source), { recursive: true });
        symlinkSync(join(this.dir, "volumes", source), at);
      }
    }
    const container = this.#spawn(name, argv);
    // A mount inside another volume must not stay behind there for other containers to follow.
    const nested = mounts.filter(({ at }) => mounts.some((outer) => outer.at === dirname(at)));
    container.child.once("exit", () => nested.map(({ at }) => rmSync(at, { force: true })));
    return container;
  }

  #spawn(name: string, argv: string[]): Container {
    const { environment = {}, volumes = [] } = this.services[name];
    const localize = (text: string): string =>
      this.#readdress(name, text).replace(/(?<=^|=)\/.*/, (path) => {
        if (volumes.some(({ target }) => `${path}/`.startsWith(`${target}/`))) return this.#pathIn(name, path);
        throw new Error(`${name} uses ${path}, which is on none of its volumes`);
      });
    const env = Object.fromEntries(Object.entries(environment).map(([key, value]) => [key, localize(value)]));
    // The collector that stands in for Jaeger reads only JSON.
    env.OTEL_EXPORTER_OTLP_PROTOCOL = "http/json";
    const [file, ...args] = argv.map(localize);
    const child = spawn(file, args, { env: { ...env, PATH: this.image.path }, stdio: ["ignore", "pipe", "pipe"] });
    const container = { child, output: "", status: new Promise((resolve) => child.on("close", resolve)) };
    const record = (data: unknown): void => {
      container.output += data;
    };
    child.on("error", record);
    for (const stream of [child.stdout, child.stderr]) stream.on("data", record);
    return container;
  }

  #pathIn(name: string, path: string): string {
    return join(this.dir, "containers", name, path);
  }

  /** Discovery by DNS is dropped, since only an engine would answer it. */
  #readdress(name: string, text: string): string {
    return text
      .replaceAll(/([a-z][\w-]*|0\.0\.0\.0):(\d{4})\b/g, (whole, host, port) => {
        const address = this.address(`${host === "0.0.0.0" ? name : host}:${port}`);
        if (!address) throw new Error(`${name} names ${whole}, where no service listens`);
        return address;
      })
      .replace(/^ *dns_sd_configs:\n.*\n/m, "");
  }
}
