import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type Client, Code, ConnectError } from "@connectrpc/connect";
import type { SinkService } from "@quorate/api/internal/v1/audit";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";
import { Conditions } from "@quorate/runtime/conditions";
import type { World } from "@quorate/runtime/ports";

/** A denial or a refusal. No field may hold a request body, an address or a credential. */
export interface Report {
  readonly actor: string;
  readonly command: string;
  readonly target?: string;
  readonly result: "denied" | "refused";
  /** The refusal's reason, or the missing scope. Never a message, which may quote an address. */
  readonly detail?: string;
  readonly traceId?: string;
}

export const queueLimit = 1000;
const fieldLimit = 256;
const timeoutMs = 3000;
const retryMs = 500;
const closeMs = 500;

type Ports = Pick<World, "clock" | "random" | "log">;

/** Sends reports to the sink one batch at a time. What does not fit is counted, and the count is sent. */
export class ReportQueue {
  readonly #sink: Pick<Client<typeof SinkService>, "report">;
  readonly #ports: Ports;
  readonly #conditions: Conditions;
  readonly #closing = new AbortController();
  #waiting: Record[] = [];
  #dropped = 0;
  #sending = false;

  constructor(sink: Pick<Client<typeof SinkService>, "report">, ports: Ports) {
    this.#sink = sink;
    this.#ports = ports;
    this.#conditions = new Conditions(ports.clock);
  }

  add({ actor, command, target = "", result, detail = "", traceId = "" }: Report): void {
    if (this.#waiting.length >= queueLimit) {
      this.#dropped += 1;
      return;
    }
    this.#push({ actor: clip(actor), command, target: clip(target), result, detail: clip(detail), traceId });
    if (this.#sending) return;
    this.#sending = true;
    this.#ports.clock.soon(() => void this.#drain());
  }

  async close(): Promise<void> {
    await this.#conditions.until(() => !this.#sending, this.#ports.clock.now() + closeMs);
    this.#closing.abort();
    this.#conditions.check();
  }

  #push(fields: Omit<Report, "result"> & { result: string }): void {
    this.#waiting.push(create(RecordSchema, { ...fields, time: timestampFromMs(this.#ports.clock.wall()) }));
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0 && !this.#closing.signal.aborted) {
      if (this.#dropped > 0) {
        this.#ports.log.warn({ dropped: this.#dropped }, "the audit queue overflowed");
        const detail = `${this.#dropped} denials and refusals were dropped`;
        this.#push({ actor: "system:authority", command: "report", result: "dropped", detail });
        this.#dropped = 0;
      }
      const records = this.#waiting;
      this.#waiting = [];
      await this.#deliver(records);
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

function clip(text: string): string {
  return text.slice(0, fieldLimit);
}
