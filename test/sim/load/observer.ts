import { create } from "@bufbuild/protobuf";
import { type Event, EventKind, type Lease, ObserveLeaseRequestSchema } from "@quorate/api/v1/ownership";
import { currentBuild } from "../builds/current.ts";
import { must } from "../checks/violation.ts";
import { describeLease } from "../model/describe.ts";
import type { Load } from "./load.ts";

const noGap = "an observer sees each holder and value, with no gap";

const describe = (lease: Lease | undefined) => (lease ? describeLease(lease) : "none");
const leftBy = (event: Event | undefined) =>
  event?.kind === EventKind.RELEASED || event?.kind === EventKind.EXPIRED ? undefined : event?.lease;

/** Observes one lease, and mostly resumes by revision when its stream ends. */
export function addObserver(load: Load, actor: string, name: string): void {
  const { world, referee } = load;
  const { random } = world;
  let last: bigint | undefined;
  load.repeat(300, async () => {
    const gateway = random.pick(world.gateways);
    if (gateway.build !== currentBuild) return;
    if (random.chance(0.2)) last = undefined;
    const request = create(ObserveLeaseRequestSchema, { name, afterRevision: last });
    for await (const { value } of gateway.authority.observeLease(request, world.caller(gateway, actor, 0))) {
      if (!value) return;
      // The referee hears of a commit at the end of the step that made it.
      await world.sleep(0);
      const { lease, revision } = value;
      const ledger = referee.ledgerAt(revision);
      const changes = ledger
        .eventsAfter(0n)
        .filter((event) => event.lease?.name === name && event.revision <= revision);
      const [got, wanted] = [describe(lease), describe(leftBy(changes.at(-1)))];
      must(got === wanted, noGap, () => `${got} at ${revision}, not ${wanted}`);
      if (last !== undefined && referee.ledgerAt(last) === ledger) {
        const since = changes.filter((event) => event.revision > (last as bigint));
        must(since.length === 1, noGap, () => `${since.length} changes from ${last} to ${revision}`);
      } else if (last !== undefined) world.reached("an observer went on after a recovery");
      last = revision;
      if (!load.running || random.chance(0.05)) return;
    }
  });
}
