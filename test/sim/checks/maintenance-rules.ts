import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Change, Member, Roster } from "@quorate/api/storage/v1/log";
import { memberOf } from "@quorate/state";
import type { World } from "../world/world.ts";
import type { Sent } from "./sent.ts";
import { must, show } from "./violation.ts";

/** What must hold of the committed changes that begin, end or meet a maintenance. */
export class MaintenanceRules {
  /** For each member in maintenance, the earliest true time at which that may end by itself. */
  readonly ends = new Map<string, number>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  check(before: Roster, change: Change, sent: Sent | undefined): void {
    const { command, target, roster: after } = change;
    if (!after) return;
    const world = this.#world;
    const about = () => show({ command, target, before: before.members, after: after.members });
    const automatic = change.origin?.actor === "system:autopilot";
    const hadQuorum = this.#leavesQuorum(before);
    if (sent?.kind === "maintain") {
      const { duration } = sent.request;
      this.ends.set(target, sent.at + (duration ? durationMs(duration) : 0) / (1 + world.options.drift) - 1);
      const ranSince = ({ address }: Member) => world.hostAt(address)?.hasRunSince(sent.at) === true;
      const safe = !memberOf(after, target)?.voter || this.#leavesQuorum(after, ranSince);
      must(safe, "maintenance is refused unless the other voters are a quorum", about);
    } else if (command === "resume") {
      must(!automatic || world.now >= (this.ends.get(target) ?? 0), "maintenance lasts its time", about);
      this.ends.delete(target);
    }
    // A reseat takes the vote of a member whose disk is lost already.
    const keepsQuorum = command === "reseat" || !hadQuorum || this.#leavesQuorum(after);
    must(keepsQuorum, "no change leaves the quorum resting on a member in maintenance", about);
    for (const name of this.ends.keys()) {
      const [old, now] = [memberOf(before, name), memberOf(after, name)];
      if (!now) this.ends.delete(name);
      must(!now || now.maintenance, "maintenance lasts its time", about);
      must(!automatic || old?.voter === now?.voter, "automation leaves a member in maintenance alone", about);
    }
  }

  #leavesQuorum({ members }: Roster, works = (_: Member) => true): boolean {
    const voters = members.filter(({ voter }) => voter);
    return 2 * voters.filter((member) => !this.ends.has(member.name) && works(member)).length > voters.length;
  }
}
