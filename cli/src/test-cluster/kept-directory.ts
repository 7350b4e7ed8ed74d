import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import type { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { type SpawnOptions, unref } from "../local/run-command.ts";

/** A temporary directory with credentials in it. A process of its own makes it and deletes it: see `keeper.ts`. */
export class KeptDirectory {
  readonly path = resolve(tmpdir(), `quorate-testing-${randomBytes(8).toString("hex")}`);
  /** The directory stays until every process that has this pipe open has exited, this one included. */
  readonly hold: Writable;
  /** Resolves once the credentials are there. */
  readonly ready: Promise<void>;
  readonly #exited: Promise<unknown>;

  constructor(env: SpawnOptions["env"]) {
    const program = fileURLToPath(new URL("./testing-keeper.mjs", import.meta.url));
    // In a process group of its own, it survives a signal to the test runner's.
    const keeper = spawn(process.execPath, [program, this.path], {
      env: { ...process.env, ...env },
      detached: true,
      windowsHide: true,
    });
    unref(keeper);
    this.hold = keeper.stdin.on("error", () => {});
    this.#exited = new Promise((ended) => keeper.once("close", ended).once("error", ended));
    let problem = "";
    keeper.stderr.setEncoding("utf8").on("data", (text: string) => {
      problem += text;
    });
    this.ready = new Promise((ready, fail) => {
      keeper.stdout.on("data", () => ready());
      this.#exited.then((end) => fail(new Error(`cannot prepare ${this.path}: ${problem.trim() || end}`)));
    });
  }

  /** Call it once the other holders have exited. */
  async delete(): Promise<void> {
    this.hold.destroy();
    await this.#exited;
    // The keeper may have been killed.
    await rm(this.path, { recursive: true, force: true }).catch(() => {});
  }
}
