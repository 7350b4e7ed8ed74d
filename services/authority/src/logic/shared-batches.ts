import type { Origin } from "@quorate/api/storage/v1/log";
import { type Command, CommandSchema, type Result } from "@quorate/api/v1/ownership";
import { encodedSize } from "@quorate/client/encoded-size";
import type { Clock } from "@quorate/runtime/ports";
import { allAre, keepOrFree, weighCommand } from "@quorate/state/operations";
import type { PolledCaller, Refusable } from "./authority.ts";

const maxWeight = 256;
const maxBytes = 256 * 1024;

type Send = (commands: Command[], origin: Origin, caller: PolledCaller) => Promise<Refusable<Result[]>>;

interface Gathering {
  readonly commands: Command[];
  readonly answer: Promise<Refusable<Result[]>>;
  readonly callers: PolledCaller[];
  weight: number;
  bytes: number;
}

/** Lets commands that come in calls of their own, in one turn of the event loop, share a log entry. */
export class SharedBatches {
  readonly #clock: Clock;
  readonly #send: Send;
  readonly #open = new Map<string, Gathering>();

  constructor(clock: Clock, send: Send) {
    this.#clock = clock;
    this.#send = send;
  }

  /** Resolves to this command's own result, as if it had been the whole batch. */
  async add(command: Command, origin: Origin, caller: PolledCaller): Promise<Refusable<Result[]>> {
    const kind = kindOf(command, origin, caller.deadline - this.#clock.now());
    const weight = weighCommand(command);
    const bytes = encodedSize(CommandSchema, command);
    let gathering = this.#open.get(kind);
    if (!gathering || gathering.weight + weight > maxWeight || gathering.bytes + bytes > maxBytes) {
      gathering = this.#begin(kind, origin);
    }
    gathering.callers.push(caller);
    gathering.weight += weight;
    gathering.bytes += bytes;
    const place = gathering.commands.push(command) - 1;
    const { value, refusal } = await gathering.answer;
    return refusal ? { refusal } : { value: value.slice(place, place + 1) };
  }

  #begin(kind: string, origin: Origin): Gathering {
    const answer = new Promise<Refusable<Result[]>>((resolve) => {
      this.#clock.soon(() => {
        if (this.#open.get(kind) === gathering) this.#open.delete(kind);
        resolve(this.#send(gathering.commands, origin, jointly(origin, gathering.callers)));
      });
    });
    const gathering: Gathering = { commands: [], callers: [], answer, weight: 0, bytes: 0 };
    this.#open.set(kind, gathering);
    return gathering;
  }
}

/** A batch is given up at the first deadline, or once every caller has gone. */
function jointly({ actor }: Origin, callers: readonly PolledCaller[]): PolledCaller {
  // Listening to each caller's signal would cost much of what sharing saves.
  const signal = {
    get aborted() {
      return callers.every((caller) => caller.signal?.aborted);
    },
  };
  return { actor, traceparent: "", deadline: Math.min(...callers.map(({ deadline }) => deadline)), signal };
}

/**
 * A batch is queued, refused and given up as a whole. So it holds only commands to which the same limits apply, and
 * whose callers have the same time left, to within a tenth.
 */
function kindOf(command: Command, { actor, prefix }: Origin, remainingMs: number): string {
  const patience = Math.floor(Math.log(Math.max(1, remainingMs)) / Math.log(1.1));
  return `${allAre("urgent", [command])} ${keepOrFree([command])} ${patience} ${actor.length} ${actor}${prefix}`;
}
