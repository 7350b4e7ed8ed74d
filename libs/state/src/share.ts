import type { Refusal } from "@quorate/api/v1/errors";
import type { Share as ShareReport } from "@quorate/api/v1/roster";
import { refuse } from "./refusal.ts";

/** An actor may take this much of what the others have left, so there is always some left. */
const greatestPart = 0.8;
/** The part of the limit that an actor can have whatever others hold, and that urgent calls get on top. */
const reservePart = 0.02;
const reportedActors = 5;

/** Accounts for one bounded thing by actor, so that no actor can take what another needs. */
export class Share {
  readonly #name: string;
  readonly #limit: number;
  readonly #byActor = new Map<string, number>();
  #used = 0;

  /** The name is a plural noun, for messages. */
  constructor(name: string, limit: number) {
    this.#name = name;
    this.#limit = limit;
  }

  get used(): number {
    return this.#used;
  }

  usedBy(actor: string): number {
    return this.#byActor.get(actor) ?? 0;
  }

  /** Why the actor cannot have this much more. Reserves can together take the total to twice the limit, at most. */
  check(actor: string, amount = 1, urgent = false): Refusal | undefined {
    const own = this.usedBy(actor);
    const reserve = urgent ? Math.ceil(this.#limit * reservePart) : 0;
    const allowed = this.#limitFor(own) + reserve;
    if (own + amount <= allowed && this.#used + amount <= 2 * this.#limit + reserve) return undefined;
    const use = `${JSON.stringify(actor)} has ${own} of them, and all actors ${this.#used} of ${this.#limit}`;
    return refuse("OVERLOADED", `this actor's share of ${this.#name} is full (${use}): retry later`);
  }

  /** A negative amount gives back. */
  add(actor: string, amount: number): void {
    const own = this.usedBy(actor) + amount;
    if (own === 0) this.#byActor.delete(actor);
    else this.#byActor.set(actor, own);
    this.#used += amount;
  }

  clear(): void {
    this.#byActor.clear();
    this.#used = 0;
  }

  report(): ShareReport {
    const heaviest = [...this.#byActor].sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1)).slice(0, reportedActors);
    return {
      $typeName: "quorate.v1.Share",
      name: this.#name,
      limit: BigInt(this.#limit),
      used: BigInt(this.#used),
      actors: heaviest.map(([actor, own]) => ({
        $typeName: "quorate.v1.ActorUsage",
        actor,
        used: BigInt(own),
        limit: BigInt(this.#limitFor(own)),
      })),
    };
  }

  #limitFor(own: number): number {
    const left = this.#limit - (this.#used - own);
    return Math.floor(Math.max(left * greatestPart, this.#limit * reservePart));
  }
}
