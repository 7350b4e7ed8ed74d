import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Reason } from "@quorate/api/v1/errors";
import { must } from "../checks/violation.ts";
import { zones } from "../world/host.ts";
import { administer } from "./administrators.ts";
import { command } from "./commands.ts";
import { randomAutomation } from "./declarations.ts";
import type { Load } from "./load.ts";

/** Reboots members behind the gate of maintenance, marks some never-lead, and gives automation work to do. */
export function addCaretaker(load: Load, actor: string, pauseMs: number): void {
  const { world, referee } = load;
  const { random } = world;
  load.repeat(pauseMs, () => {
    const { state, maintenance } = referee.ledger;
    const { name } = (random.chance(0.4) && world.leader) || random.pick(state.roster.members);
    if (random.chance(0.4)) return maintain(load, actor, name);
    const mark = command("update", { name, neverLead: random.chance(0.75) });
    const asked = random.pick([
      mark,
      mark,
      command("update", { name, zone: random.pick(zones) }),
      command("resume", { name: random.pick([name, ...maintenance.ends.keys()]) }),
      command("policy", { policy: { ...randomAutomation(random), targetVoters: random.integer(1, 4) } }),
    ]);
    return administer(load, actor, asked);
  });
}

async function maintain(load: Load, actor: string, name: string): Promise<void> {
  const { world, referee } = load;
  const duration = durationFromMs(world.random.integer(1000, 5000));
  const { value, refusal, checkable } = await administer(load, actor, command("maintain", { name, duration }));
  if (refusal?.reason === Reason.QUORUM_AT_RISK) world.reached("maintenance was refused");
  if (!value?.receipt || !checkable) return;
  const leader = referee.leaderOf(Number(value.receipt.term));
  must(leader !== name, "leadership moves before maintenance begins", () => name);
  const host = world.hosts.find((each) => each.name === name);
  if (!host || world.healed || world.random.chance(0.5)) return;
  host.crash();
  world.scheduler.after(world.random.scale(100, 3000), () => host.start());
}
