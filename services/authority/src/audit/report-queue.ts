import { type Client, Code, ConnectError } from "@connectrpc/connect";
import type { SinkService } from "@quorate/api/internal/v1/audit";
import type { Record } from "@quorate/api/v1/audit";
import { Conditions } from "@quorate/runtime/conditions";
import type { World } from "@quorate/runtime/ports";
import { type Report, ReportBacklog } from "./report-backlog.ts";

const batchLimit = 1000;
const timeoutMs = 3000;
const retryMs = 500;
const closeMs = 500;

type Ports = Pick<World, "clock" | "random" | "log">;

/** Sends reports to the sink one batch at a time. Each result has its own backlog, so neither crowds out the other. */
export class ReportQueue {
  readonly #sink: Pick<Client<typeof SinkService>, "report">;
  readonly #ports: Ports;
  readonly #conditions: Conditions;
  readonly #closing = new AbortController();
  readonly #backlogs: { readonly [result in Report["result"]]: ReportBacklog };
  /** How many reports have left their backlog and are not yet delivered. */
  #inFlight = 0;
  #sending = false;
  #flushing = false;

  constructor(sink: Pick<Client<typeof SinkService>, "report">, ports: Ports) {
    this.#sink = sink;
    this.#ports = ports;
    this.#conditions = new Conditions(ports.clock);
    this.#backlogs = { denied: new ReportBacklog(ports.clock), refused: new ReportBacklog(ports.clock) };
  }

  /** How many reports the sink has yet to get. */
  get waiting(): number {
    return Object.values(this.#backlogs).reduce((sum, { waiting }) => sum + waiting, this.#inFlight);
  }

  add(report: Report): void {
    this.#backlogs[report.result].add(report);
    this.#conditions.check();
    if (this.#sending) return;
    this.#sending = true;
    this.#ports.clock.soon(() => void this.#drain());
  }

  async close(): Promise<void> {
    this.#flushing = true;
    this.#conditions.check();
    await this.#conditions.until(() => !this.#sending, this.#ports.clock.now() + closeMs);
    this.#closing.abort();
    this.#conditions.check();
  }

  async #drain(): Promise<void> {
    const { clock, log } = this.#ports;
    const backlogs = Object.values(this.#backlogs);
    const dueAt = (): number => Math.min(...backlogs.map((backlog) => backlog.dueAt));
    while (this.waiting > 0 && !this.#closing.signal.aborted) {
      await this.#conditions.until(() => this.#flushing || dueAt() <= clock.now(), dueAt());
      const before = this.waiting;
      const records = backlogs.flatMap((backlog) =>
        backlog.take(this.#flushing ? Number.POSITIVE_INFINITY : clock.now()),
      );
      this.#inFlight = before - this.waiting;
      for (const { result, detail } of records) {
        if (result === "dropped") log.warn({ detail }, "the audit queue overflowed");
      }
      while (records.length > 0) await this.#deliver(records.splice(0, batchLimit));
      this.#inFlight = 0;
    }
    this.#sending = false;
    this.#conditions.check();
  }

  /** Every attempt has the same ID, so the sink stores the batch once even if an answer is lost. */
  async #deliver(records: Record[]): Promise<void> {
    const { clock, random, log } = this.#ports;
    const { signal } = this.#closing;
    const id = random.id();
    for (let attempt = 0; !signal.aborted; attempt++) {
      try {
        await this.#sink.report({ id, records }, { timeoutMs, signal });
        return;
      } catch (error) {
        const code = Code[ConnectError.from(error).code];
        if (attempt === 0) log.warn({ code }, "the audit sink does not take reports; they are kept and sent again");
        await this.#conditions.until(() => signal.aborted, clock.now() + retryMs);
      }
    }
  }
}
