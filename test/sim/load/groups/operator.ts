import { write } from "../calls.ts";
import type { Load } from "../load.ts";
import { groupName as group } from "../names.ts";
import { readGroup } from "../reads.ts";

/** Reads the group, grows it, drains its workers and tries to delete it. */
export function addGroupOperator(load: Load, actor: string): void {
  const { random } = load.world;
  load.repeat(600, () => {
    const team = load.referee.ledger.model.groups.all.get(group);
    const member = random.pick(team?.workers ?? [])?.name;
    if (!team || random.chance(0.5)) return readGroup(load, actor);
    if (!member || random.chance(0.1)) return write(load, actor, { case: "deleteGroup", value: { group } });
    if (random.chance(0.5)) return write(load, actor, { case: "drainWorker", value: { group, member } });
    return write(load, actor, {
      case: "growGroup",
      value: { group, partitions: team.parts.length + random.integer(0, 2) },
    });
  });
}
