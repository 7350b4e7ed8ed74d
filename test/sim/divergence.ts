import { patienceMs, runningMembers } from "./checks/liveness.ts";
import { hasQuorum } from "./checks/raft-checks.ts";
import { must } from "./checks/violation.ts";
import { corruptions, idleKey } from "./corruptions.ts";
import { repair } from "./load/administrators.ts";
import { write } from "./load/calls.ts";
import { command } from "./load/commands.ts";
import type { Load } from "./load/load.ts";

/** Corrupts the memory of one member that the others can outvote: by preference the leader. */
export async function corruptOne(load: Load, kind: string, withinMs: number): Promise<void> {
  const { world, referee } = load;
  const { random } = world;
  const home = random.pick(referee.ledger.state.roster.members).name;
  await write(load, "operator", { case: "assign", value: { key: idleKey, home } });
  await world.sleep(random.between(0, withinMs));
  while (!world.healed && !referee.agreement.corrupted) {
    const voters = referee.ledger.state.roster.members.filter(({ voter }) => voter).length;
    const hosts = runningMembers(world, referee).flatMap(({ member, host }) =>
      voters > 2 || !member.voter ? host : [],
    );
    const host = hosts.find((each) => each === world.leader && random.chance(0.5)) ?? random.pick(hosts);
    if (host) referee.agreement.corrupt(host, corruptions[kind]);
    await world.sleep(200);
  }
}

/**
 * Once faults stop, a sound majority must find every corrupt member, and a reseat must mend it. Says whether there
 * was such a majority.
 */
export async function mendDiverged(load: Load): Promise<boolean> {
  const { world, referee } = load;
  const { agreement } = referee;
  const { compareMs, electionMs } = world.options.settings;
  const serving = () => runningMembers(world, referee).filter(({ replica }) => replica.serving);
  const canOutvote = () => {
    const sound = serving().filter(({ replica }) => !agreement.isCorrupt(replica));
    const counts = (disk: string) => sound.some(({ member }) => member.disk === disk);
    return serving().every(({ replica }) => hasQuorum(replica.raft.state.log.configuration, counts));
  };
  const allFound = () => !serving().some(({ replica }) => agreement.isCorrupt(replica));
  const ended = await world.within(2 * compareMs + 10 * electionMs, () => allFound() || !canOutvote());
  must(ended, "a corrupt state is noticed");
  // A digest that was taken before the damage was overwritten may still be on its way to a verdict.
  await world.sleep(4 * electionMs);
  if (!allFound() || serving().length === 0 || !canOutvote()) return false;

  const diverged = () =>
    referee.ledger.state.roster.members.filter(({ name, address }) => {
      const identity = world.hostAt(address)?.replica?.identity;
      return identity?.name === name && identity.divergedAt > 0n;
    });
  for (const deadline = world.now + patienceMs; diverged().length > 0; await world.sleep(500)) {
    must(world.now < deadline, "a reseat replaces a state that diverged", () => diverged()[0].name);
    await repair(load, command("reseat", { name: diverged()[0].name }));
  }
  return true;
}
