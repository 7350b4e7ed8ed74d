import type { Finding } from "@quorate/api/v1/findings";

type Check = () => readonly Finding[] | Promise<readonly Finding[]>;

/** What a service says of its own condition: to probes, and to `quorate doctor`. */
export class Vitals {
  readonly #obstacles: (() => string)[] = [];
  #phase = "starting";
  readonly #checks: Check[] = [];

  /** Why it is not ready. Empty if it is. */
  readonly problem = (): string => this.#obstacles.reduce((problem, obstacle) => problem || obstacle(), this.#phase);

  /** It is not ready while `obstacle` gives a cause. */
  requires(obstacle: () => string): void {
    this.#obstacles.push(obstacle);
  }

  enter(phase: "running" | "stopping"): void {
    this.#phase = phase === "running" ? "" : phase;
  }

  add(check: Check): void {
    this.#checks.push(check);
  }

  async findings(): Promise<Finding[]> {
    return (await Promise.all(this.#checks.map((check) => check()))).flat();
  }
}
