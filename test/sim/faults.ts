import { currentBuild } from "./builds/current.ts";
import type { Host } from "./world/host.ts";
import type { World } from "./world/world.ts";

type Fault = (world: World, host: Host, lastsMs: number) => void;

const later = (world: World, ms: number, undo: () => void) => void world.scheduler.after(ms, undo);

function partition(what: string, cut: (world: World, host: Host) => void): Fault {
  return (world, host, lastsMs) => {
    world.note(host.name, what);
    cut(world, host);
    later(world, lastsMs, () => {
      world.note("network", "heals");
      world.network.heal();
    });
  };
}

/** Each run draws its own few of these. */
export const faults: Record<string, Fault> = {
  kill(world, host, lastsMs) {
    host.crash();
    later(world, lastsMs, () => host.start());
  },
  powerLoss(world, host, lastsMs) {
    host.crash(true);
    later(world, lastsMs, () => host.start());
  },
  blackout(world, _, lastsMs) {
    for (const host of world.random.some(world.hosts, 0.7)) faults.kill(world, host, lastsMs / 8);
  },
  restart(world, host, lastsMs) {
    world.spawn(host.stop().then(() => later(world, lastsMs / 4, () => host.start())));
  },
  pause(world, host, lastsMs) {
    const process = host.running?.process;
    world.note(host.name, `is paused for ${Math.round(lastsMs)} ms`);
    process?.pause();
    later(world, lastsMs, () => process?.resume());
  },
  isolation: partition("is cut off from the other nodes", ({ network, hosts }, { address }) =>
    network.separate(
      [address],
      hosts.map((host) => host.address),
    ),
  ),
  split: partition("is on one side of a split", ({ network, places, random }, { address }) => {
    const side = [address, ...random.some(places, 0.35)];
    network.separate(
      side,
      places.filter((place) => !side.includes(place)),
    );
  }),
  /** The others elect a successor at once, while one authority still takes this node for the leader. */
  deposition: partition("is cut off with one authority", ({ network, places }, { address }) => {
    const side = [address, "authority1"];
    const others = places.filter((place) => !side.includes(place));
    network.separate(side, others);
    for (const other of others) network.reset(address, other);
  }),
  /** A successor raises its term and is not heard, which leaves it ahead of a leader that stays. */
  failedHandover(world, _, lastsMs) {
    world.note("network", "drops the vote requests of handovers");
    world.network.filter = ({ body }) =>
      body.case === "raft" && body.value.kind === "voteRequest" && body.value.transfer;
    later(world, 1000 + lastsMs, () => {
      world.network.filter = undefined;
    });
  },
  oneWay: partition("can only hear, or only speak", ({ network, places, random }, { address }) => {
    const mute = random.chance(0.5);
    for (const place of places) network.cut(mute ? address : place, mute ? place : address);
  }),
  partial: partition("loses some of its links", ({ network, places, random }, { address }) =>
    network.separate([address], random.some(places, 0.6)),
  ),
  /** Cuts off the next node that is seen with an outdated configuration, for long enough to campaign on it. */
  stranding(world) {
    const isBehind = ({ replica }: Host) => {
      const known = replica?.raft.state.log.configurationIndex ?? 0;
      return known > 0 && known < (world.leader?.replica?.state.rosterIndex ?? 0);
    };
    const stranded = async () => {
      if (!(await world.within(1500, () => world.hosts.some(isBehind), 40)) || world.healed) return;
      faults.isolation(world, world.hosts.find(isBehind) as Host, 1600);
    };
    world.spawn(stranded());
  },
  flap(world, host) {
    for (const place of world.random.some(world.places))
      if (place !== host.address) world.network.reset(host.address, place);
    world.note(host.name, "has connections reset");
  },
  slowDisk(world, host, lastsMs) {
    host.diskMs = world.random.scale(5, 200);
    world.note(host.name, `has a disk that takes ${Math.round(host.diskMs)} ms`);
    later(world, lastsMs, () => {
      host.diskMs = world.options.diskMs;
    });
  },
  stuckDisk(world, host, lastsMs) {
    world.note(host.name, `has a disk that hangs for ${Math.round(lastsMs)} ms`);
    host.diskStuckUntil = world.now + lastsMs;
  },
  fullDisk(world, host, lastsMs) {
    world.note(host.name, "has a full disk");
    host.diskFull = true;
    later(world, lastsMs, () => {
      host.diskFull = false;
      host.start();
    });
  },
  wipe(world, host, lastsMs) {
    if (!canSpareDisk(world, host)) return;
    host.wipe();
    later(world, lastsMs / 4, () => host.start());
  },
  /** A damaged frame takes the newest commits with it. The leader dies too, so that nobody who saw them can tell. */
  damagedLog(world, host, lastsMs) {
    const { platter } = host;
    const earlier = Object.assign(platter.copy(), { lostData: true });
    later(world, lastsMs / 4, () => {
      const same = host.platter === platter && platter.identity === earlier.identity && !platter.lostData;
      // The released build would not notice.
      if (world.healed || !same || world.options.build !== currentBuild || !canSpareDisk(world, host)) return;
      if (platter.last.index > earlier.last.index) world.reached("a disk lost entries that it had synced");
      faults.kill(world, world.leader ?? host, lastsMs);
      host.crash();
      world.note(host.name, `loses its disk's commits after index ${earlier.last.index}`);
      host.platter = earlier;
      host.start();
    });
  },
  /** It starts at an address that its roster does not have. The leader dies meanwhile, to tempt it. */
  move(world, host, lastsMs) {
    const restart = (moved: boolean) => {
      if (host.moved === moved) return;
      if (world.trace.some((line) => line.includes("no peer reaches it"))) world.reached("a moved node found out");
      host.crash();
      world.note(host.name, moved ? "moves to another address" : "moves back");
      host.moved = moved;
      host.start();
    };
    restart(true);
    if (world.leader && world.random.chance(0.5)) faults.kill(world, world.leader, lastsMs / 2);
    later(world, 1500 + lastsMs, () => restart(false));
  },
  damagedSnapshot(world, host, lastsMs) {
    host.crash();
    const { snapshots, chunks } = host.platter;
    const stored = snapshots.length > 1 && !damaged.has(host.platter) ? chunks.get(snapshots[0].id) : undefined;
    if (stored) {
      const number = world.random.integer(0, stored.length - 1);
      const flipped = world.random.integer(0, stored[number].length - 1);
      stored[number] = stored[number].map((byte, at) => (at === flipped ? byte ^ 1 : byte));
      damaged.add(host.platter);
      world.reached("a node started from its older snapshot");
    }
    later(world, lastsMs / 4, () => host.start());
  },
};

/** It usually spares the quorum. If a change in flight makes it fatal after all, the run ends in a recovery. */
function canSpareDisk(world: World, { platter }: Host): boolean {
  const voters = world.leader?.replica?.state.roster.members.filter(({ voter }) => voter) ?? [];
  const intact = voters.filter(({ address, disk }) => world.hostAt(address)?.platter.intactId === disk);
  return 2 * (intact.length - 1) > voters.length && !platter.identity?.recovery && !platter.peersFile;
}

/** Damage to both snapshots of a disk is not survivable, so each disk suffers it once. */
const damaged = new WeakSet<object>();

/** Strikes until the world is healed: at random, and by preference the leader in the middle of a change. */
export async function strike(world: World, kinds: readonly string[], pauseMs: number): Promise<void> {
  const { random } = world;
  while (kinds.length > 0 && !world.healed) {
    await world.sleep(pauseMs * random.scale(0.1, 3));
    await strikeOnce(world, kinds, random.chance(0.4) ? pauseMs / 2 : 0);
  }
}

/** It waits up to this long for a change of the roster to be in flight. */
export async function strikeOnce(world: World, kinds: readonly string[], patienceMs: number): Promise<void> {
  const { random } = world;
  const changing = () => {
    const raft = world.leader?.replica?.raft;
    return raft !== undefined && raft.state.log.configurationIndex > raft.state.commit;
  };
  await world.within(patienceMs, changing, 3 * world.network.latencyMs);
  if (world.healed || kinds.length === 0) return;
  const host = (random.chance(0.55) && world.leader) || random.pick(world.hosts);
  faults[random.pick(kinds)](world, host, random.scale(50, 4000));
}

export function upgradeEverything({ hosts, gateways }: World): void {
  for (const gateway of gateways) if (gateway.build !== currentBuild) gateway.install(currentBuild);
  for (const host of hosts) {
    host.install(currentBuild);
    host.start();
  }
}

export function heal(world: World): void {
  world.note("world", "the faults stop");
  world.healed = true;
  Object.assign(world.network, { loss: 0, duplication: 0, straggling: 0, shortening: 0, filter: undefined });
  world.network.heal();
  for (const host of world.hosts) {
    Object.assign(host, { diskMs: world.options.diskMs, diskStuckUntil: 0, diskFull: false, moved: false });
    if (host.running?.moved) host.crash();
    host.running?.process.resume();
    host.start();
  }
}
