import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";
import type { Clock } from "@quorate/runtime/ports";

/** A denial or a refusal. No field but `origin` may hold a request body, an address or a credential. */
export interface Report {
  readonly actor: string;
  readonly command: string;
  readonly target?: string;
  readonly result: "denied" | "refused";
  /** The refusal's reason, or the missing scope. Never a message, which may quote an address. */
  readonly detail?: string;
  readonly traceId?: string;
  /** The caller's address, which tells apart those who share an actor, as all without a token do. It is not recorded. */
  readonly origin?: string | undefined;
}

export const backlogLimits = {
  /** How many reports of one actor from one origin get a record each in a window, and how many such are tracked. */
  perWindow: 100,
  windowMs: 60_000,
  tracked: 10_000,
  /** How many records wait, how many of those are one actor's, and how many actors have a sum. */
  records: 1000,
  perActor: 250,
  sums: 1000,
  /** How long a sum grows before it is sent. */
  sumMs: 5000,
} as const;

const fieldLimit = 256;

interface Sum {
  /** Has the time of the first report, and the fields in which they all agree. */
  readonly record: Record;
  readonly dueAt: number;
  count: number;
}

/** The reports of one result that wait for the sink. Past its allowance an actor's are summed up, and so take no room. */
export class ReportBacklog {
  readonly #clock: Clock;
  readonly #sums = new Map<string, Sum>();
  readonly #perActor = new Map<string, number>();
  readonly #inWindow = new Map<string, number>();
  #windowEndsAt = 0;
  #records: Record[] = [];
  #dropped = 0;
  #waiting = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** How many reports, whether they have a record, are in a sum, or were dropped. */
  get waiting(): number {
    return this.#waiting;
  }

  /** When there is next something to take, on the monotonic clock. */
  get dueAt(): number {
    if (this.#records.length > 0) return 0;
    const [oldest] = this.#sums.values();
    return oldest?.dueAt ?? Number.POSITIVE_INFINITY;
  }

  add({ actor, command, target = "", result, detail = "", traceId = "", origin = "" }: Report): void {
    const record = this.#recordOf({
      actor: clip(actor),
      command,
      target: clip(target),
      result,
      detail: clip(detail),
      traceId,
    });
    const held = this.#perActor.get(record.actor) ?? 0;
    const hasRoom = held < backlogLimits.perActor && this.#records.length < backlogLimits.records;
    this.#waiting += 1;
    if (hasRoom && this.#allow(`${origin} ${record.actor}`)) {
      this.#records.push(record);
      this.#perActor.set(record.actor, held + 1);
    } else {
      this.#sum(record);
    }
  }

  /** Gives every record and the sums that are due by then, in order of arrival within each. */
  take(dueBy: number): Record[] {
    const records = this.#records;
    this.#waiting -= records.length;
    this.#records = [];
    this.#perActor.clear();
    for (const [actor, { record, count, dueAt }] of this.#sums) {
      if (dueAt > dueBy) break;
      records.push({ ...record, detail: `${count} more${record.detail && `: ${record.detail}`}` });
      this.#sums.delete(actor);
      this.#waiting -= count;
    }
    const [sample] = records;
    if (sample && this.#dropped > 0) {
      const detail = `${this.#dropped} ${sample.result === "denied" ? "denials" : "refusals"} were dropped`;
      records.push(this.#recordOf({ actor: "system:authority", command: "report", result: "dropped", detail }));
      this.#waiting -= this.#dropped;
      this.#dropped = 0;
    }
    return records;
  }

  #allow(source: string): boolean {
    const now = this.#clock.now();
    if (now >= this.#windowEndsAt) {
      this.#inWindow.clear();
      this.#windowEndsAt = now + backlogLimits.windowMs;
    }
    const count = this.#inWindow.get(source) ?? 0;
    const full = count === 0 && this.#inWindow.size >= backlogLimits.tracked;
    if (full || count >= backlogLimits.perWindow) return false;
    this.#inWindow.set(source, count + 1);
    return true;
  }

  #sum(record: Record): void {
    const sum = this.#sums.get(record.actor);
    if (sum) {
      sum.count += 1;
      for (const field of ["command", "target", "detail", "traceId"] as const) {
        if (sum.record[field] !== record[field]) sum.record[field] = "";
      }
    } else if (this.#sums.size < backlogLimits.sums) {
      this.#sums.set(record.actor, { record, count: 1, dueAt: this.#clock.now() + backlogLimits.sumMs });
    } else {
      this.#dropped += 1;
    }
  }

  #recordOf(fields: Omit<Report, "result" | "origin"> & { result: string }): Record {
    return create(RecordSchema, { ...fields, time: timestampFromMs(this.#clock.wall()) });
  }
}

function clip(text: string): string {
  return text.slice(0, fieldLimit);
}
