import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { repositoryRoot } from "../harness/index.ts";
import type { Engine } from "./engine.ts";
import { image, standIn } from "./image.ts";

const spanCounter = `http.createServer((request, response) => {
  request.resume().on("end", () => response.end(() => console.log(request.method, request.url)));
}).listen(4318);
process.on("SIGTERM", () => process.exit());`;

/** `docker compose` on compose.yaml, against the test's engine. */
export class Compose {
  services;
  readonly #engine: Engine;

  private constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Gives the engine every image that the file names, but Grafana's. */
  static async load(engine: Engine): Promise<Compose> {
    const compose = new Compose(engine);
    const { name, services } = JSON.parse(await compose.run("--profile", "*", "config", "--format", "json"));
    compose.services = services;
    const built = Object.keys(services).filter((service) => services[service].build);
    await engine.podman("tag", image, ...built.map((service) => `docker.io/library/${name}-${service}`));
    await standIn(engine, services.jaeger.image, ["node", "--eval", spanCounter]);
    await standIn(engine, services.prometheus.image, ["prometheus"]);
    return compose;
  }

  run(...args: string[]): Promise<string> {
    const file = join(repositoryRoot, "compose.yaml");
    return this.#engine.exec(["docker-compose", "--file", file, "--progress", "plain", ...args]);
  }

  /** Runs the command in the `cli` service, with `--json`. */
  async cli(...args: string[]) {
    return JSON.parse(await this.run("run", "--rm", "--no-TTY", "cli", ...args, "--json"));
  }

  /** Podman leaves health checks to systemd, so this runs those that `up` waits for. */
  async up(...options: string[]): Promise<void> {
    let done = false;
    const up = this.run(...options, "up", "--wait").finally(() => {
      done = true;
    });
    while (!done) {
      const waiting = await this.#engine.podman("ps", "--quiet", "--filter", "health=starting");
      for (const id of waiting.split("\n").filter(Boolean)) {
        await this.#engine.podman("healthcheck", "run", id).catch(() => {});
      }
      await Promise.race([sleep(500), up.catch(() => {})]);
    }
    await up;
  }

  down(...options: string[]): Promise<string> {
    return this.run("--profile", "*", "down", ...options);
  }

  async wipe(...nodes: string[]): Promise<void> {
    await this.run("rm", "--stop", "--force", ...nodes);
    await this.#engine.podman("volume", "rm", ...nodes.map((node) => `quorate_${node}-data`));
  }
}
