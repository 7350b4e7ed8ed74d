import { endsInTime } from "../../checks/lease-bound.ts";
import { patienceMs } from "../../checks/liveness.ts";
import { must, show } from "../../checks/violation.ts";
import { write } from "../calls.ts";
import type { Load } from "../load.ts";
import { contend, hold } from "./callers.ts";
import { SdkClient } from "./client.ts";
import { befall, fates } from "./fates.ts";

/** A run's SDK clients, and what befalls them. One that dies is replaced. */
export class Fleet {
  readonly #load: Load;
  readonly #trouble: number;
  /** The live ones, and how many of their callers have yet to finish. */
  readonly #busy = new Map<SdkClient, number>();
  #started = 0;

  constructor(load: Load, size: number, trouble: number) {
    this.#load = load;
    this.#trouble = trouble;
    for (let n = 1; n <= size; n++) {
      let client = this.#start(`sdk${n}`);
      // Only a presence that outlasts the faults shows what its client forgot.
      const spared = load.world.random.chance(0.4);
      load.repeat(spared ? 300 : 1200, async () => {
        await befall(load.world, client, spared ? "break" : load.world.random.pick(fates));
        if (client.process.alive) return;
        this.#busy.delete(client);
        client = this.#start(`sdk${n}`);
      });
    }
    load.repeat(2500, () => this.#release());
  }

  /** What must come about once the faults and the load have stopped. It ends by killing every client. */
  async checkSettles(): Promise<void> {
    const { world, referee } = this.#load;
    const eventually = async (what: string, left: () => unknown[]) =>
      must(await world.within(patienceMs, () => left().length === 0, 50), what, () => show(left()));
    const clients = [...this.#busy.keys()];
    const names = clients.map(({ name }) => name);
    const claims = () => [...referee.ledger.model.leases.all, ...referee.ledger.model.leases.places];
    await eventually("a live waiter gets its turn", () => names.filter((_, at) => this.#busy.get(clients[at])));
    await eventually("a lease that a live client has given up is freed", () =>
      claims().filter(({ name, owner }) => names.includes(owner) && name !== owner),
    );
    for (const client of clients) client.crash();
    await eventually(endsInTime, claims);
  }

  #start(actor: string): SdkClient {
    const load = this.#load;
    const { world } = load;
    const { random } = world;
    const client = new SdkClient(world, `${actor}.${++this.#started}`, actor, this.#trouble);
    const drawTerms = () => ({ ttl: random.pick([1000, 1500]), grace: random.pick([0, 0, 200]) });
    const terms = drawTerms();
    const repeat = async (counts: number, action: () => Promise<unknown>) => {
      for (;;) {
        await client.sleep(random.scale(20, 1000));
        if (!load.running) return;
        this.#busy.set(client, (this.#busy.get(client) ?? 0) + counts);
        await action();
        if (client.process.alive) this.#busy.set(client, (this.#busy.get(client) ?? 0) - counts);
      }
    };
    this.#busy.set(client, 0);
    for (let callers = random.integer(1, 2); callers > 0; callers--)
      world.spawn(repeat(1, () => contend(load, client, random.chance(0.9) ? terms : drawTerms())));
    // A lease under the client's own name keeps the presence alive, which would keep a forgotten claim for ever.
    if (random.chance(0.6))
      world.spawn(repeat(0, () => hold(load, client, client.name, terms, Number.POSITIVE_INFINITY)));
    return client;
  }

  /** An operator releases a lease that a presence holds. */
  async #release(): Promise<void> {
    const { world, referee } = this.#load;
    const lease = world.random.pick(referee.ledger.model.leases.all.filter(({ presence }) => presence));
    if (!lease) return;
    const value = { name: lease.name, epoch: lease.epoch };
    await write(this.#load, "operator", { case: "release", value });
  }
}
