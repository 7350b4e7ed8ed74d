import { currentBuild } from "./builds/current.ts";
import { patienceMs } from "./checks/liveness.ts";
import { hasQuorum } from "./checks/raft-checks.ts";
import type { Referee } from "./checks/referee.ts";
import { must } from "./checks/violation.ts";
import { heal, upgradeEverything } from "./faults.ts";
import type { Platter } from "./world/disk.ts";
import type { Host } from "./world/host.ts";
import type { World } from "./world/world.ts";

const holdsState = ({ platter }: Host) => platter.hardState.commit > 0 && !platter.identity?.retired;
const isCurrent = ({ platter: { identity } }: Host, { ledger }: Referee) =>
  identity?.generation === ledger.state.generation && !identity.recovery;
const dayMs = 86_400_000;

/**
 * Stops every node, gives up some for good, and recovers the rest with a peers file while crashing
 * them. Says whether there was anything to recover from.
 */
export async function recover(world: World, referee: Referee, share: number): Promise<boolean> {
  const { random, hosts } = world;
  const usable = hosts.filter((host) => holdsState(host) && isCurrent(host, referee));
  if (usable.length === 0) return false;
  // Left to chance, the survivors nearly always have every committed entry.
  const lagging = usable.filter(({ platter }) => share < 1 && platter.last.index < referee.ledger.index);
  const unlucky = lagging.length > 0 && random.chance(0.5);
  const anchor = random.pick(unlucky ? lagging : usable);
  const listed = hosts.filter((host) => host === anchor || (!unlucky && random.chance(share)));
  const voter = random.pick(listed);
  // The released build trusts any clock that is not behind what it knows.
  if (world.options.build === currentBuild)
    for (const host of listed) host.wallErrorMs = random.pick([0, 0, -200 * dayMs, 200 * dayMs]);
  prepareRecovery(world, referee, listed, (host) => host !== voter && random.chance(0.25));
  await Promise.all(listed.map((host) => startAndCrash(world, host)));
  // The administrators go on meanwhile, and may remove a node before it has entered.
  const removed = ({ identity }: Platter) => referee.ledger.state.retiredDisks.has(identity?.disk ?? "");
  const entered = () =>
    listed.every(({ platter }) => !platter.peersFile && (!platter.identity?.recovery || removed(platter)));
  if (!(await world.within(4000, entered))) {
    heal(world);
    upgradeEverything(world);
  }
  must(await world.within(patienceMs, entered), "the survivors converge");
  letOneReturn(
    world,
    hosts.filter((host) => host.destroyed && holdsState(host)),
  );
  return true;
}

/** Stops every node, gives up those that are not listed, and leaves a peers file with the rest. */
export function prepareRecovery(world: World, referee: Referee, listed: Host[], isLearner = (_: Host) => false): void {
  world.note("operator", `recovers ${listed.map((host) => host.name).join(", ")}`);
  for (const host of world.hosts) {
    host.crash();
    host.moved = false;
    host.destroyed = !listed.includes(host);
    if (!host.destroyed && !(holdsState(host) && isCurrent(host, referee))) host.wipe();
  }
  const survivors = listed.filter(holdsState).map(({ platter }) => platter);
  const diverged = ({ identity }: Platter) => Number(Boolean(identity?.divergedAt));
  const [furthest] = survivors.toSorted(
    (a, b) => diverged(a) - diverged(b) || b.last.term - a.last.term || b.last.index - a.last.index,
  );
  if (survivors.some((platter) => !furthest.holds(platter.last))) world.reached("survivors had conflicting logs");
  if (new Set(listed.map(({ build }) => build)).size > 1) world.reached("survivors ran different builds");
  referee.expectRecoveryFrom(furthest);
  const peers = listed.map((host) => ({ id: host.name, address: host.address, non_voter: isLearner(host) }));
  for (const host of listed) host.platter.peersFile = JSON.stringify(peers);
}

async function startAndCrash(world: World, host: Host): Promise<void> {
  const { random } = world;
  await world.sleep(random.scale(1, 300));
  for (let crashes = random.pick([0, 0, 1, 3]); crashes > 0; crashes--) {
    host.start();
    await world.sleep(random.scale(world.options.diskMs, 300));
    if (host.platter.peersFile || host.platter.identity?.recovery) world.reached("a node crashed during its recovery");
    host.crash();
  }
  host.start();
}

/** An omitted member that turns out to be alive, though with no quorum of its own. */
function letOneReturn(world: World, omitted: readonly Host[]): void {
  const host = world.random.pick(omitted);
  const { entries = [], snapshots = [], identity } = host?.platter ?? {};
  const configurations = [...entries, ...snapshots.map((snapshot) => snapshot.configuration)].flatMap(
    (entry) => entry?.configuration ?? [],
  );
  if (!host || configurations.some((configuration) => hasQuorum(configuration, (disk) => disk === identity?.disk)))
    return;
  host.destroyed = false;
  host.start();
}
