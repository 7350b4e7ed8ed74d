import { Outcome } from "@quorate/api/v1/membership";
import { departureFrom, lapseMs } from "./checks/apply-rules.ts";
import { patienceMs, runningMembers } from "./checks/liveness.ts";
import { checkComesToRest } from "./checks/rest.ts";
import { must } from "./checks/violation.ts";
import { administer } from "./load/administrators.ts";
import { type Apply, soundDeclaration } from "./load/declarations.ts";
import type { Load } from "./load/load.ts";
import type { Host } from "./world/host.ts";

/** An apply that the faults left unfinished is run again, or its claim lapses. */
export async function endApply(load: Load): Promise<void> {
  const { world, referee } = load;
  const underWay = () => referee.ledger.applies.underWay;
  const request = underWay()?.request;
  if (request && world.random.chance(0.8)) await administer(load, "operator", { kind: "apply", request }, 3000);
  // A new leader starts the time again.
  must(await world.within(2 * lapseMs, () => !underWay(), 100), "an abandoned apply lapses");
}

/** From whatever the faults have left, an apply must arrive at a sound roster, and automation must keep to that. */
export async function checkArrives(load: Load): Promise<void> {
  const { world, referee } = load;
  // A change whose caller has given up may still be on its way, and would outdate the file.
  const settled = () => world.leader?.replica.current && !world.leader.replica.inTransition;
  must(await world.within(patienceMs, () => Boolean(settled())), "a change of voters ends");
  const apply = soundDeclaration(load, await soundHosts(load));
  await run(load, apply);
  await checkComesToRest(world, referee);
  const departure = departureFrom(apply.request, referee.ledger.state.roster);
  must(!departure, "automation keeps to the declared roster", () => `${departure}`);
  must((await run(load, apply)) === Outcome.NO_CHANGE, "the same file again changes nothing");
}

async function run(load: Load, apply: Apply): Promise<Outcome> {
  const { world } = load;
  for (const deadline = world.now + patienceMs; ; await world.sleep(500)) {
    const { value, refusal } = await administer(load, "operator", apply, 5000);
    if (value?.receipt) return value.receipt.outcome;
    must(world.now < deadline, "the cluster arrives at the declared roster", () => `${refusal?.message}`);
  }
}

/** The members that serve, and a blank node on each machine whose address no member has. */
async function soundHosts({ world, referee }: Load): Promise<Host[]> {
  const { members } = referee.ledger.state.roster;
  const free = world.hosts.filter((host) => !members.some(({ address }) => address === host.address));
  for (const host of free) {
    host.wipe(`${host.name}c`);
    host.destroyed = false;
    host.start();
  }
  await world.within(1000, () => free.every((host) => host.replica));
  return [...runningMembers(world, referee).flatMap(({ host, replica }) => (replica.serving ? host : [])), ...free];
}
