import type { Build } from "./builds/build.ts";
import { currentBuild } from "./builds/current.ts";
import { releasedBuild } from "./builds/released.ts";
import { allStarted, checkInFull, isLed, patienceMs, runningMembers } from "./checks/liveness.ts";
import { upgradeIn } from "./checks/version-checks.ts";
import { must } from "./checks/violation.ts";
import { faults } from "./faults.ts";
import { administer, repair } from "./load/administrators.ts";
import { command } from "./load/commands.ts";
import type { Load } from "./load/load.ts";
import { Gateway } from "./world/gateway.ts";
import type { Host } from "./world/host.ts";
import type { World } from "./world/world.ts";

const isFinished = ({ referee }: Load) => referee.ledger.state.roster.clusterVersion >= currentBuild.version;

/** Until the faults stop: moves machines between the two builds, mostly forward, and keeps trying to finish. */
export function addRollout(load: Load, pauseMs: number): void {
  const { world, referee } = load;
  const { random } = world;
  const machines = [...world.hosts, ...world.gateways];
  let abandoned = false;
  load.repeat(pauseMs, async () => {
    if (world.healed || abandoned) return;
    const old = machines.filter(({ build }) => build !== currentBuild);
    if (old.length > 0 && random.chance(0.9)) return reinstall(load, random.pick(old), currentBuild);
    if (!random.chance(old.length > 0 ? 1 : pauseMs / 800)) return;
    // After the finish only an empty directory lets the old build start.
    const host = random.pick(world.hosts);
    if (!isFinished(load) || random.chance(0.5)) return reinstall(load, random.pick(machines), releasedBuild());
    faults.wipe(world, host, 200);
    await reinstall(load, host, releasedBuild());
  });
  load.repeat(300, async () => {
    if (!isFinished(load) || random.chance(0.1))
      await administer(load, "upgrader", command("upgrade", { dryRun: random.chance(0.05) }));
  });
  referee.versions.onFinishing = (leader) => {
    if (world.healed || !random.chance(0.6)) return;
    // Now and then every other node goes back for good, which leaves old leaders to overwrite the entry.
    abandoned = random.chance(0.35);
    const hosts = random.some(world.hosts, abandoned ? 1 : 0.6).filter((host) => host !== leader);
    world.scheduler.after(0, () => rollBackBehind(world, leader, hosts));
  };
}

async function reinstall({ world, referee }: Load, machine: Host | Gateway, build: Build): Promise<void> {
  if (machine instanceof Gateway) return machine.install(build);
  // While the survivors are down, it is the recovery that starts them.
  if (machine.platter.peersFile && !machine.running) return machine.install(build);
  checkInFull(machine, referee);
  if (build !== currentBuild && machine.build === currentBuild && machine.platter.format === 1)
    world.reached("a node went back to the old build");
  if (world.random.chance(0.5)) await Promise.race([machine.stop(), world.sleep(1500)]);
  if (world.healed) return machine.start();
  machine.install(build);
  world.scheduler.after(world.random.scale(1, 300), () => machine.start());
}

/** The worst moment to go back: the members have answered the leader, and have yet to get its entry. */
function rollBackBehind(world: World, leader: Host, hosts: readonly Host[]): void {
  for (const host of hosts) {
    host.install(releasedBuild());
    host.start();
    world.reached("a rollback raced the finishing entry");
  }
  // Cut off, the leader keeps its entry while the others move on. Killed, it usually has yet to store it.
  world.random.pick([faults.isolation, faults.isolation, faults.kill, undefined])?.(
    world,
    leader,
    world.random.between(1500, 3000),
  );
}

/** Until the upgrade is finished, a mix of builds is a working cluster: any leader brings every member up to date. */
export async function checkMixWorks(load: Load): Promise<void> {
  const { world, referee } = load;
  await world.within(4000, () => isLed(world));
  const mayLag = () => {
    const log = world.leader?.replica?.raft.state.log;
    return !log || isFinished(load) || log.slice(referee.ledger.index + 1, log.lastIndex).some(upgradeIn);
  };
  const caughtUp = () =>
    runningMembers(world, referee).every(({ replica }) => replica.applied === referee.ledger.index);
  must(
    await world.within(patienceMs, () => mayLag() || (allStarted(world) && caughtUp())),
    "every member catches up, whatever its build",
  );
  for (const host of world.hosts) checkInFull(host, referee);
}

/** Removes the members that are gone for good, as the refusal advises. */
export async function finishUpgrade(load: Load): Promise<void> {
  const { world, referee } = load;
  for (const deadline = world.now + patienceMs; !isFinished(load); await world.sleep(100)) {
    must(world.now < deadline, "an upgrade can be finished");
    const present = runningMembers(world, referee).map(({ member }) => member.name);
    const gone = referee.ledger.state.roster.members.find(({ name }) => !present.includes(name));
    const removal = gone && command("remove", { name: gone.name, belowTarget: true, keysTo: present[0] });
    await repair(load, removal ?? command("upgrade"));
  }
}
