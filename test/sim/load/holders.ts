import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Lease } from "@quorate/api/v1/ownership";
import { bytesOf } from "../model/describe.ts";
import { commandOf, write } from "./calls.ts";
import type { Load } from "./load.ts";
import { leaseNames, recordNames, semaphoreName } from "./names.ts";

/** What a holder takes off its time for the drift of clocks. */
export const margin = 0.05;

/** Holds leases and permits by the rules in the protos, and tells the referee whenever it believes that it does. */
export function addHolder(load: Load, holder: string, pauseMs: number): void {
  const { world, referee } = load;
  const { random } = world;
  load.repeat(pauseMs, async () => {
    // A few ask for what the cluster cannot yet give.
    const modern = random.chance(referee.ledger.model.version > 1 ? 0.7 : 0.1);
    const name = modern && random.chance(0.5) ? semaphoreName : random.pick(leaseNames);
    const ttlMs = random.pick([1000, 1500]);
    const limit = name === semaphoreName ? (random.chance(0.9) ? 2 : 3) : 0;
    const terms = { name, holder, ttl: durationFromMs(ttlMs), limit, value: bytesOf(modern ? holder : "") };
    const askedAt = world.now;
    if (modern && random.chance(0.15)) {
      const operations = leaseNames.map(
        (name) => ({ kind: { case: "acquire", value: { ...terms, name, limit: 0 } } }) as const,
      );
      const result = await write(load, holder, { case: "transact", value: { operations } });
      const leases = result?.transaction?.results.flatMap(({ lease }) => lease ?? []) ?? [];
      return Promise.all(leases.map((lease) => keep(load, lease, ttlMs, askedAt)));
    }
    const request = { ...terms, wait: random.chance(0.5), idempotencyKey: random.id() };
    const { value } = await load.call(holder, (authority, caller) =>
      authority.write(commandOf({ case: "acquire", value: request }), caller),
    );
    if (value?.ticket) world.reached("a lease went to the first in line");
    if (value?.lease) await keep(load, value.lease, ttlMs, value.ticket ? Number.NEGATIVE_INFINITY : askedAt);
  });
}

async function keep(load: Load, { name, epoch, holder, limit }: Lease, ttlMs: number, askedAt: number): Promise<void> {
  const { world, referee } = load;
  const { random } = world;
  let until = 0;
  const believe = (sentAt: number) => {
    until = sentAt + ttlMs * (1 - margin);
    referee.holders.add({ name, epoch, holder, limit: limit || 1, lasts: () => world.now < until });
  };
  believe(askedAt);
  for (let renewals = random.integer(0, 3); renewals > 0 && load.running; renewals--) {
    await world.sleep(ttlMs * random.pick([0, 0.3, 0.6, random.between(0.98, 1.15)]));
    if (referee.ledger.model.version > 1 && random.chance(0.3)) world.spawn(writeUnder(load, holder, name, epoch));
    const sentAt = world.now;
    if (await write(load, holder, { case: "renew", value: { name, epoch } })) believe(sentAt);
  }
  if (random.chance(0.4)) return;
  until = 0;
  await write(load, holder, { case: "release", value: { name, epoch } });
}

/** Whether or not its time is up, so that only the epoch keeps the write out. */
function writeUnder(load: Load, holder: string, name: string, epoch: bigint): Promise<unknown> {
  const { random } = load.world;
  const value = bytesOf(random.id().slice(0, 4));
  if (random.chance(0.5)) return write(load, holder, { case: "setLeaseValue", value: { name, epoch, value } });
  const conditions = [{ subject: { case: "lease", value: name }, epoch } as const];
  return write(load, holder, { case: "putRecord", value: { name: random.pick(recordNames), value, conditions } });
}
