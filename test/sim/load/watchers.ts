import { create, equals } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import { type Event, EventKind, EventKindSchema, EventSchema, WatchRequestSchema } from "@quorate/api/v1/ownership";
import { carry } from "../builds/build.ts";
import { currentBuild } from "../builds/current.ts";
import { must, show } from "../checks/violation.ts";
import type { Load } from "./load.ts";
import { leaseNames } from "./names.ts";

const allKinds: EventKind[] = EventKindSchema.values.map(({ number }) => number).filter(Boolean);

/** Follows events, resuming by revision whenever its stream ends. */
export function addWatcher(load: Load, actor: string): void {
  const { world, referee } = load;
  const { random } = world;
  let revision: bigint | undefined;
  load.repeat(300, async () => {
    const gateway = random.pick(world.gateways);
    const { build } = gateway;
    const filters = build === currentBuild;
    const kinds = filters ? random.pick([[], allKinds, random.some(allKinds)]) : [];
    const name = filters && random.chance(0.3) ? random.pick(leaseNames) : "";
    const isWanted = ({ kind, ownership, lease, record }: Event) =>
      (kinds.length > 0 ? kinds.includes(kind) : kind <= EventKind.EXPIRED) &&
      (name === "" || name === (ownership?.key ?? lease?.name ?? record?.name));
    const request = create(WatchRequestSchema, { afterRevision: revision, kinds, name });
    for await (const { value, refusal } of gateway.authority.watch(request, world.caller(gateway, actor, 0))) {
      if (refusal?.reason === Reason.REVISION_COMPACTED) revision = undefined;
      if (!value) return;
      // The referee hears of a commit at the end of the step that made it.
      await world.sleep(0);
      const from = revision ?? value.revision;
      const committed = referee.ledgerAt(value.revision).eventsAfter(from);
      const wanted = committed.filter((event) => event.revision <= value.revision && isWanted(event));
      const [got, due] = [value.events, wanted].map((events) => events.map((event) => event.revision).join());
      must(
        got === due && value.revision >= from,
        "a watch has no gap or repeat",
        () => `[${got}], not [${due}], after ${from}`,
      );
      for (const [at, event] of value.events.entries())
        must(
          equals(EventSchema, wanted[at], carry(event, build, currentBuild)),
          "a watch shows what was committed",
          () => show(event),
        );
      revision = value.revision;
      if (!load.running || random.chance(0.05)) return;
    }
  });
}
