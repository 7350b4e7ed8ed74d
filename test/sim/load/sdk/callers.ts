import { QuorateError } from "@quorate/client/errors";
import type { HeldLease, LeaseOptions } from "@quorate/client/lease";
import { must } from "../../checks/violation.ts";
import type { Load } from "../load.ts";
import { leaseNames, semaphoreName } from "../names.ts";
import type { SdkClient } from "./client.ts";

/** What the SDK must deal with itself for a caller that waits. */
const satOut = ["NO_LEADER", "OUTCOME_UNKNOWN", "CONDITION_FAILED", "PRESENCE_ENDED", "LEASE_HELD"];

/** Takes a lease, and believes in it for this long or until its signal aborts. */
export async function hold(load: Load, client: SdkClient, name: string, options: LeaseOptions, ms: number) {
  const { world, referee } = load;
  const work = async ({ epoch, signal, remaining, setValue }: HeldLease) => {
    const holder = `${client.name} at epoch ${epoch}`;
    const believes = () => client.process.alive && !signal.aborted && (!client.frozen || remaining() > 0);
    world.note(client.name, `holds ${name} at epoch ${epoch}`);
    referee.holders.add({ name, epoch, holder, limit: options.limit ?? 1, lasts: believes });
    if (options.value) setValue(`${epoch}`).catch(() => {});
    for (let left = ms; left > 0 && !signal.aborted; left -= options.ttl) {
      await client.sleep(Math.min(left, options.ttl), signal);
      const ignoredMs = world.now - (referee.holders.ousted.get(epoch) ?? world.now);
      must(!believes() || ignoredMs < options.ttl, "a holder hears that its lease was released", () => holder);
    }
    if (signal.reason?.reason !== "LEASE_LOST") return;
    world.note(client.name, signal.reason.message);
    world.reached(
      referee.holders.ousted.has(epoch) ? "an operator released an SDK's lease" : "an SDK gave its lease up for lost",
    );
    if (client.frozen) world.reached("an SDK was frozen past its lease");
  };
  try {
    await client.leases.withLease(name, options, work);
  } catch (error) {
    if (!(error instanceof QuorateError)) throw error;
    if (error.reason === "CANCELED") world.reached("an SDK's caller gave up waiting");
    const leaked = options.wait !== false && satOut.includes(error.reason);
    must(!leaked, "a live waiter gets its turn", () => `${client.name} got ${error.reason}`);
  }
}

/** One caller, or rivals that ask for one name at one instant. They may cancel at any point. */
export function contend(load: Load, client: SdkClient, terms: LeaseOptions): Promise<unknown> {
  const { random } = load.world;
  const name = random.pick([...leaseNames, "z", semaphoreName]);
  const extras = { limit: name === semaphoreName ? 2 : undefined, value: random.chance(0.2) ? client.name : undefined };
  const one = () => {
    const cancel = random.chance(0.3) ? new AbortController() : undefined;
    if (cancel) client.process.clock.after(random.scale(1, 1500), () => cancel.abort("the caller has gone"));
    const options = { ...terms, ...extras, wait: random.chance(0.8), signal: cancel?.signal };
    return hold(load, client, name, options, terms.ttl * random.pick([0, 0.05, 0.3, 0.3, 1.5]));
  };
  return Promise.all(Array.from({ length: random.pick([1, 1, 2, 3]) }, one));
}
