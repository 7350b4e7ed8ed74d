import { setTimeout as sleep } from "node:timers/promises";
import type { Ownership } from "@quorate/api/v1/ownership";
import type { Dice } from "./dice.ts";
import { type Answer, answerOf, type Scene, Tally } from "./scene.ts";

/** What the answers so far allow a key to be. */
export interface Expectation {
  exists: "yes" | "no" | "maybe";
  /** The last acknowledged. An heir's takeover or an unknown advance may have raised it. */
  epoch: bigint;
}

const options = { timeoutMs: 3000 };

/** Clients that each take a new key through assign, advance, read and sometimes forget. */
export class Writers {
  readonly keys = new Map<string, Expectation>();
  readonly answers = new Tally();
  readonly #issued = new Set<bigint>();
  #highest = 0n;

  constructor(private readonly scene: Scene) {}

  async run(name: string, dice: Dice): Promise<void> {
    for (let count = 0; !this.scene.over; count++) {
      await this.#live(`${name}/${count}`, dice);
      await sleep(dice.between(10, 100));
    }
  }

  async #live(key: string, dice: Dice): Promise<void> {
    const { scene } = this;
    const { ownership } = scene.cluster.client;
    const expected: Expectation = { exists: "maybe", epoch: 0n };
    this.keys.set(key, expected);
    // A call with its own idempotency key is unary, and one without travels in a batch.
    const unary = dice.between(0, 9) === 0;
    const request = (step: string) => ({ key, idempotencyKey: unary ? `${key}/${step}` : "" });
    const home = dice.pick(scene.status.members)?.name;

    const assigned = await this.#write(expected, async () => {
      const response = await ownership.assignKey({ ...request("assign"), home }, options);
      if (!response.created) scene.fail(`the assignment of ${key} took effect twice`);
      return response;
    });
    expected.exists = ({ acknowledged: "yes", refused: "no", unknown: "maybe" } as const)[assigned];
    if (assigned !== "acknowledged") return;
    await this.#write(expected, () => ownership.advanceKey(request("advance"), options));

    const read = await ownership.checkKey({ key, epoch: expected.epoch }, options).catch(answerOf);
    if (typeof read !== "string" && (read.ownership?.epoch ?? 0n) < expected.epoch) {
      scene.fail(`a read of ${key} missed the acknowledged epoch ${expected.epoch}`);
    }
    if (dice.between(0, 3) > 0) return;
    const forgotten = await ownership
      .forgetKey(request("forget"), options)
      .then((): Answer => "acknowledged", answerOf);
    this.answers.add(forgotten);
    expected.exists = ({ acknowledged: "no", refused: "yes", unknown: "maybe" } as const)[forgotten];
  }

  async #write(expected: Expectation, send: () => Promise<{ ownership?: Ownership | undefined }>): Promise<Answer> {
    const before = this.#highest;
    const answer = await send().then(({ ownership }): Answer => {
      const epoch = ownership?.epoch ?? 0n;
      if (epoch <= before || this.#issued.has(epoch)) this.scene.fail(`epoch ${epoch} repeats or falls`);
      this.#issued.add(epoch);
      if (epoch > this.#highest) this.#highest = epoch;
      expected.epoch = epoch;
      return "acknowledged";
    }, answerOf);
    this.answers.add(answer);
    return answer;
  }
}
