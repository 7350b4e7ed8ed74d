import { statSync } from "node:fs";
import { causeOf } from "./operator-error.ts";
import type { Logger } from "./ports.ts";

const pollMs = 500;

/**
 * A value that is loaded from files, and again when they change. If a reload fails, the last good
 * value stays. It polls, because change events miss bind mounts and swapped symbolic links.
 */
export class Reloading<T> {
  /** Why the files, as they are now, cannot be loaded. Empty if they can. */
  failure = "";
  readonly #what: string;
  readonly #paths: readonly string[];
  readonly #load: () => T;
  readonly #log: Logger;
  readonly #listeners = new Set<(value: T) => void>();
  readonly #timer: NodeJS.Timeout;
  #stamp: string;
  #current: T;

  constructor(what: string, paths: readonly string[], load: () => T, log: Logger) {
    this.#what = what;
    this.#paths = paths;
    this.#load = load;
    this.#log = log;
    this.#stamp = paths.map(stampOf).join();
    this.#current = load();
    this.#timer = setInterval(() => this.refresh(), pollMs).unref();
  }

  get current(): T {
    return this.#current;
  }

  /** Looks at the files now, instead of at the next poll. */
  refresh(): void {
    const stamp = this.#paths.map(stampOf).join();
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    try {
      this.#current = this.#load();
    } catch (error) {
      this.failure = causeOf(error);
      this.#log.warn({ cause: this.failure }, `keeping the last good ${this.#what}`);
      return;
    }
    this.failure = "";
    this.#log.info({}, `reloaded ${this.#what}`);
    for (const listener of this.#listeners) listener(this.#current);
  }

  /** The function returned stops the listening. */
  onChange(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    clearInterval(this.#timer);
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino}:${size}:${ctimeMs}`;
  } catch (error) {
    return causeOf(error);
  }
}
