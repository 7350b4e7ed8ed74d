import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { JoinMode, Promotion } from "@quorate/api/v1/roster";
import { currentBuild } from "./builds/current.ts";
import { releasedBuild } from "./builds/released.ts";
import { watchLeaseBound } from "./checks/lease-bound.ts";
import { allStarted, checkSettles, isLed, patienceMs, quorumMayBeGone } from "./checks/liveness.ts";
import { Referee } from "./checks/referee.ts";
import { must, Violation } from "./checks/violation.ts";
import { recover } from "./disaster.ts";
import { corruptOne, mendDiverged } from "./divergence.ts";
import { heal, strike, upgradeEverything } from "./faults.ts";
import { addAdministrator, administer, join, randomPolicy } from "./load/administrators.ts";
import { command } from "./load/commands.ts";
import { addGreedyActor, shrinkShares } from "./load/greedy.ts";
import { Crew } from "./load/groups/crew.ts";
import { addHolder } from "./load/holders.ts";
import { addKeyClient } from "./load/keys.ts";
import { addLatecomer } from "./load/latecomer.ts";
import { Load } from "./load/load.ts";
import { leaseNames } from "./load/names.ts";
import { addObserver } from "./load/observer.ts";
import { addRecordClient } from "./load/records.ts";
import { addRevoker } from "./load/revoker.ts";
import { Fleet } from "./load/sdk/fleet.ts";
import { addStranger } from "./load/strangers.ts";
import { addWatcher } from "./load/watchers.ts";
import { drawMix, type Mix } from "./mix.ts";
import { addRollout, checkMixWorks, finishUpgrade } from "./rollout.ts";
import { Random } from "./world/random.ts";
import { World } from "./world/world.ts";

export interface Run {
  readonly seed: number;
  readonly mix: Mix;
  readonly simulatedMs: number;
  readonly steps: number;
  readonly paths: string[];
  readonly trace: string[];
  readonly failure?: { readonly invariant: string; readonly detail: string };
}

/** One whole life of a cluster. The same seed gives the same run, step for step. */
export async function simulate(seed: number, overrides: Partial<Mix> = {}): Promise<Run> {
  const random = new Random(seed);
  const mix = { ...drawMix(random), ...overrides };
  const restoreShares = mix.greedy ? shrinkShares() : undefined;
  const world = new World(random, { ...mix, build: mix.upgrading ? releasedBuild() : currentBuild });
  const load = new Load(world, new Referee(world));
  const failure = await world.scheduler
    .run(() => live(load, mix))
    .catch((error) => ({
      invariant: error instanceof Violation ? error.invariant : error.message,
      detail: error instanceof Violation ? error.message : error.stack,
    }));
  restoreShares?.();
  const { now: simulatedMs, steps } = world.scheduler;
  return { seed, mix, simulatedMs, steps, paths: [...world.paths], trace: world.trace, failure: failure ?? undefined };
}

async function live(load: Load, mix: Mix): Promise<void> {
  const { world, referee } = load;
  await form(load, mix);
  Object.assign(world.network, mix.network);
  addClients(load, mix);
  const fleet = mix.sdkClients > 0 ? new Fleet(load, mix.sdkClients, mix.streamTrouble) : undefined;
  const crew = mix.workers > 0 ? new Crew(load, mix) : undefined;
  world.spawn(strike(world, mix.faults, mix.faultPauseMs));
  if (mix.upgrading) addRollout(load, mix.rolloutPauseMs);
  if (mix.corruption) world.spawn(corruptOne(load, mix.corruption, mix.durationMs * 0.8));
  let recovered = false;
  if (mix.weather === "flapping") await flapOneLink(load, mix.durationMs);
  else if (mix.weather === "restless") await keepLeadershipMoving(load, mix.durationMs);
  else {
    if (mix.weather === "long outage") world.leader?.crash();
    await world.sleep(mix.durationMs / 2);
    if (mix.disaster) recovered = await recover(world, referee, 0.45);
    await world.sleep(mix.durationMs / 2);
    if (recovered && mix.secondDisaster) await recover(world, referee, 0.45);
  }

  load.running = false;
  heal(world);
  must(await world.within(patienceMs, () => load.outstanding === 0), "every caller has an answer");
  if (mix.upgrading) await checkMixWorks(load);
  upgradeEverything(world);
  // A fault that is still to be undone may stop a node once more.
  const led = () => {
    for (const host of world.hosts) host.start();
    return allStarted(world) && isLed(world) && !quorumMayBeGone(world, referee);
  };
  if (!(await world.within(8000, led)) && !isLed(world) && quorumMayBeGone(world, referee)) {
    world.reached("wiped disks cost the quorum");
    // A recovery may rightly continue from a corrupt state that nobody has found.
    if (recovered || referee.agreement.corrupted || !(await recover(world, referee, 1))) return;
  }
  if (referee.agreement.corrupted && !(await mendDiverged(load)))
    return world.reached("the sound members were no majority");
  await finishUpgrade(load);
  await crew?.checkSettles();
  await fleet?.checkSettles();
  await checkSettles(world, referee);
}

/** Founds the cluster, and admits some of the other hosts. */
async function form(load: Load, mix: Mix): Promise<void> {
  const { world, referee } = load;
  const { random, hosts } = world;
  world.network.latencyMs = mix.network.latencyMs;
  for (const host of hosts) host.start();
  await world.within(1000, () => hosts.every((host) => host.replica));
  const calm = mix.weather !== "storm";
  const steady = {
    promotion: Promotion.AUTOMATIC,
    targetVoters: 3,
    join: JoinMode.OPEN,
    replaceFailedAfter: durationFromMs(10_000),
  };
  const policy = { ...(calm ? steady : randomPolicy(random)), maxLeaseTtl: durationFromMs(1500) };
  const { refusal } = await administer(load, "operator", command("bootstrap", { policy }), 5000);
  must(!refusal, "a cluster is founded", () => refusal?.message ?? "");
  for (const { name, address, zone } of random.some(hosts.slice(1), calm ? 1 : 0.75)) {
    await administer(load, "operator", command("add", { name, address, zone }), 5000);
    if (!calm && policy.promotion === Promotion.MANUAL && random.chance(0.7)) {
      await administer(load, "operator", command("promote", { name }), 5000);
    }
  }
  const voters = () => referee.ledger.state.roster.members.filter(({ voter }) => voter).length;
  if (calm) must(await world.within(patienceMs, () => voters() === 3), "ready learners are promoted up to the target");
}

function addClients(load: Load, mix: Mix): void {
  const { world, referee } = load;
  for (let n = 1; n <= mix.administrators; n++) addAdministrator(load, `admin${n}`, mix.administratorPauseMs);
  for (let n = 1; n <= mix.keyClients; n++) addKeyClient(load, `client${n}`, mix.clientPauseMs);
  for (let n = 1; n <= mix.holders; n++) addHolder(load, `holder${n}`, mix.clientPauseMs);
  for (let n = 1; n <= mix.recordClients; n++) addRecordClient(load, `writer${n}`, mix.clientPauseMs);
  if (mix.revoker) addRevoker(load, "revoker");
  if (mix.stranger) addStranger(load, "stranger", mix.clientPauseMs);
  if (mix.sdkClients > 0) addLatecomer(load, "latecomer");
  if (mix.greedy) addGreedyActor(load, "greedy");
  if (mix.watcher) addWatcher(load, "watcher");
  if (mix.observer) addObserver(load, "observer", leaseNames[0]);
  if (mix.joining) {
    world.onStart.push((host) => world.spawn(join(load, host)));
    for (const host of world.hosts) world.spawn(join(load, host));
  }
  // The machine of a removed member is used again, under its old name or a new one.
  load.repeat(600, async () => {
    const host = world.hosts.find(({ replica }) => replica?.identity.retired);
    if (!host || referee.recovering) return;
    host.wipe(world.random.chance(0.5) ? host.name : `${host.name}b`);
    host.start();
  });
}

/** No term lasts as long as the longest lease, so a dead holder's ends only if its time carries over. */
async function keepLeadershipMoving({ world, referee }: Load, durationMs: number): Promise<void> {
  world.spawn(watchLeaseBound(world, referee));
  for (const until = world.now + durationMs; world.now < until; ) {
    must(await world.within(patienceMs, () => isLed(world)), "a leader is elected");
    await world.sleep(world.random.between(900, 1400));
    const { leader } = world;
    if (world.random.chance(0.3)) leader?.crash();
    else await leader?.stop();
    world.scheduler.after(200, () => leader?.start());
  }
}

/** Closed connections make followers campaign early, which must not unseat a leader that others still hear. */
async function flapOneLink({ world, referee }: Load, durationMs: number): Promise<void> {
  const { leader, network, random } = world;
  const { terms } = referee;
  const follower = random.pick(world.hosts.slice(0, 3).filter((host) => host !== leader));
  must(leader, "a leader is elected");
  for (const until = world.now + durationMs; world.now < until; ) {
    network.reset(leader.address, follower.address);
    if (random.chance(0.5)) network.separate([leader.address], [follower.address]);
    await world.sleep(random.scale(5, 1500));
    network.heal();
  }
  must(world.leader === leader && referee.terms === terms, "a flapping link does not depose a live leader");
  world.reached("a link flapped under a live leader");
}
