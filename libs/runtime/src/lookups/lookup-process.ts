import { type ChildProcess, spawn } from "node:child_process";
import { getDefaultResultOrder, type LookupAddress, type LookupOptions } from "node:dns";
import type { Clock } from "../ports.ts";

export type LookupAnswer =
  | { readonly addresses: LookupAddress[] }
  | { readonly error: Pick<NodeJS.ErrnoException, "message" | "code" | "errno" | "syscall"> };

/** Room for a full roster of 64, and for the seeds, authorities, issuer and collector beside it. */
export const maxLookups = 96;
const idleMs = 10_000;

// It kills itself when its parent goes, because an ordinary exit would wait for the lookups.
const program = `
const { lookup } = require("node:dns");
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.on("message", (question) => {
  const [host, options] = JSON.parse(question);
  lookup(host, { ...options, all: true }, (error, addresses) => {
    const answer = error ? { error: { ...error, message: error.message } } : { addresses };
    process.send({ question, answer }, () => {});
  });
});`;

const interrupted: LookupAnswer = { error: { message: "the lookup was interrupted", code: "EAI_AGAIN" } };

/** A child process that asks the system's resolver, with a thread for each name. It ends once it is left idle. */
export class LookupProcess {
  readonly #child: ChildProcess;
  readonly #clock: Clock;
  readonly #waiting = new Map<string, ((answer: LookupAnswer) => void)[]>();
  #cancelIdle = (): void => {};
  #ended = false;

  /** `onBroken` is told if it cannot be started, or crashes. */
  constructor(clock: Clock, onBroken: (cause: string) => void) {
    this.#clock = clock;
    this.#child = spawn(process.execPath, [`--dns-result-order=${getDefaultResultOrder()}`, "--eval", program], {
      argv0: "quorate-lookups",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      windowsHide: true,
      env: {
        ...process.env,
        // libuv lets lookups have half of its threads.
        UV_THREADPOOL_SIZE: String(2 * maxLookups),
        MALLOC_ARENA_MAX: "1",
        // These are meant for the service, and would only slow the start.
        NODE_OPTIONS: undefined,
        NODE_EXTRA_CA_CERTS: undefined,
      },
    });
    const broke = (cause: string): void => {
      if (!this.#ended) onBroken(cause);
      this.end();
    };
    this.#child
      .on("message", ({ question, answer }: { question: string; answer: LookupAnswer }) => {
        this.#settle(question, answer);
      })
      .on("error", (error) => broke(error.message))
      .on("exit", (status, signal) => {
        // A terminal or a process manager signals the whole group.
        if (signal === "SIGINT" || signal === "SIGTERM" || signal === "SIGKILL") this.end();
        else broke(`it ended with ${signal ?? `status ${status}`}`);
      });
  }

  /** Whether this lookup would start at once. */
  hasRoomFor(host: string, options: LookupOptions): boolean {
    return !this.#ended && (this.#waiting.size < maxLookups || this.#waiting.has(questionOf(host, options)));
  }

  /** Joins a lookup of the same name that is under way, so a name holds one thread however often it is dialled. */
  ask(host: string, options: LookupOptions): Promise<LookupAnswer> {
    const question = questionOf(host, options);
    this.#cancelIdle();
    return new Promise((resolve) => {
      const others = this.#waiting.get(question);
      if (others) return void others.push(resolve);
      this.#waiting.set(question, [resolve]);
      // If this fails the child has gone, and its own event says why.
      if (this.#child.connected) this.#child.send(question, () => {});
    });
  }

  /** Fails the lookups that are under way. */
  end(): void {
    this.#ended = true;
    this.#cancelIdle();
    if (this.#child.pid !== undefined) this.#child.kill("SIGKILL");
    for (const question of this.#waiting.keys()) this.#settle(question, interrupted);
  }

  #settle(question: string, answer: LookupAnswer): void {
    for (const resolve of this.#waiting.get(question) ?? []) resolve(answer);
    this.#waiting.delete(question);
    if (this.#waiting.size === 0 && !this.#ended) this.#cancelIdle = this.#clock.after(idleMs, () => this.end());
  }
}

function questionOf(host: string, { all: _, ...options }: LookupOptions): string {
  return JSON.stringify([host, options]);
}
