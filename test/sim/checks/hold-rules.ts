import type { Change, Roster } from "@quorate/api/storage/v1/log";
import { memberOf } from "@quorate/state";
import type { World } from "../world/world.ts";
import type { Sent } from "./sent.ts";
import { must, show } from "./violation.ts";

/** Only a command ends a hold, except that rebalancing may take back a voter that self-healing held. */
export class HoldRules {
  /** The members that self-healing held, and whose holds no operator has made their own since. */
  readonly byHealing = new Set<string>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  check(before: Roster, change: Change, sent: Sent | undefined): void {
    const { command, target, roster: after = before } = change;
    const automatic = change.origin?.actor === "system:autopilot";
    for (const { name, held } of before.members) {
      const now = memberOf(after, name);
      if (held && !now?.held && (automatic || command === "join")) {
        const mayReturn = command === "rebalance" && this.byHealing.has(name);
        must(mayReturn, "automation never promotes or frees a held learner", () => show({ command, name }));
        this.#world.reached("rebalancing took back a voter that had failed");
      }
      if (!now?.held || (sent && !change.partial && holds(sent, name))) this.byHealing.delete(name);
    }
    if (automatic && command === "replace" && after.clusterVersion > 1) this.byHealing.add(target);
  }
}

function holds({ kind, request }: Sent, name: string): boolean {
  if (kind === "apply") return request.roster?.members.some((each) => each.name === name && each.hold) === true;
  return (kind === "demote" || (kind === "update" && request.hold === true)) && request.name === name;
}
