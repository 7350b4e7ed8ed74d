import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { QuorateError } from "@quorate/client";
import type { Cluster, ServiceProcess } from "../e2e/harness/index.ts";

export type Answer = "acknowledged" | "refused" | "unknown";

/** Any error but the SDK's own is a fault of the run, and is thrown on. */
export function answerOf(error: unknown): Exclude<Answer, "acknowledged"> {
  if (!(error instanceof QuorateError)) throw error;
  return error.reason === "OUTCOME_UNKNOWN" ? "unknown" : "refused";
}

export class Tally {
  readonly counts = new Map<string, number>();
  total = 0;

  add(kind: string): void {
    this.counts.set(kind, (this.counts.get(kind) ?? 0) + 1);
    this.total++;
  }

  toString(): string {
    const kinds = [...this.counts].sort().map(([kind, count]) => `${kind} ${count}`);
    return `${this.total} (${kinds.join(", ")})`;
  }
}

/** What the faults, the administrator and the writers share. */
export class Scene {
  readonly nodes: ServiceProcess[];
  readonly problems: string[] = [];
  readonly faults = new Tally();
  over = false;
  readonly #turns = new Map<ServiceProcess, Promise<unknown>>();

  constructor(
    readonly cluster: Cluster,
    /** The newest that a quorum confirmed. */
    public status: GetStatusResponse,
    readonly note: (event: string) => void,
  ) {
    this.nodes = cluster.local.processes.filter(({ name }) => /^n\d+$/.test(name));
    for (const service of cluster.local.processes) {
      service.on("crash", (what) => this.fail(`unplanned exit: ${what}\n${service.logs.slice(-12).join("\n")}`));
    }
  }

  fail(problem: string): void {
    this.problems.push(problem);
    this.over = true;
  }

  /** One at a time for each process, so that a wipe and a restart never both start it. */
  handle(service: ServiceProcess, work: () => Promise<unknown>): Promise<unknown> {
    const turn = (this.#turns.get(service) ?? Promise.resolve()).then(work);
    this.#turns.set(service, turn);
    return turn;
  }
}
