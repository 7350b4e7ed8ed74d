import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { JoinMode, Promotion } from "@quorate/api/v1/roster";
import { checkArrives, endApply } from "./arrival.ts";
import { currentBuild } from "./builds/current.ts";
import { releasedBuild } from "./builds/released.ts";
import { watchLeaseBound } from "./checks/lease-bound.ts";
import { allStarted, checkSettles, isLed, patienceMs, quorumMayBeGone } from "./checks/liveness.ts";
import { Referee } from "./checks/referee.ts";
import { checkComesToRest, watchReluctantLeaders } from "./checks/rest.ts";
import { must, Violation } from "./checks/violation.ts";
import { recover } from "./disaster.ts";
import { corruptOne, mendDiverged } from "./divergence.ts";
import { heal, strike, strikeOnce, upgradeEverything } from "./faults.ts";
import { addAdministrator, administer, join, randomPolicy } from "./load/administrators.ts";
import { addApplier } from "./load/appliers.ts";
import { addCaretaker } from "./load/caretaker.ts";
import { command } from "./load/commands.ts";
import { randomAutomation } from "./load/declarations.ts";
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
import { zones } from "./world/host.ts";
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
  if (mix.lopsided) await meetAutomation(load, mix);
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
    if (mix.weather === "zone outage") loseZone(world);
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
  if (mix.declaring) world.spawn(watchReluctantLeaders(world, referee));
  await crew?.checkSettles();
  await fleet?.checkSettles();
  await endApply(load);
  if (mix.appliers > 0 && world.random.chance(0.6)) await checkArrives(load);
  else if (mix.declaring) await checkComesToRest(world, referee);
  await checkSettles(world, referee);
}

/** Founds the cluster, and admits some of the other hosts. */
async function form(load: Load, mix: Mix): Promise<void> {
  const { world, referee } = load;
  const { random, hosts } = world;
  world.network.latencyMs = mix.network.latencyMs;
  if (mix.lopsided) for (const host of hosts.slice(1, 3)) host.zone = hosts[0].zone;
  for (const host of hosts) host.start();
  await world.within(1000, () => hosts.every((host) => host.replica));
  const calm = mix.weather !== "storm";
  const steady = {
    promotion: Promotion.AUTOMATIC,
    targetVoters: 3,
    join: JoinMode.OPEN,
    replaceFailedAfter: durationFromMs(10_000),
  };
  const automation = mix.declaring && !mix.upgrading && (calm ? { rebalanceZones: true } : randomAutomation(random));
  const policy = {
    ...(calm || mix.lopsided ? steady : randomPolicy(random)),
    ...automation,
    maxLeaseTtl: durationFromMs(1500),
  };
  const { refusal } = await administer(load, "operator", command("bootstrap", { policy }), 5000);
  must(!refusal, "a cluster is founded", () => refusal?.message ?? "");
  for (const { name, address, zone } of random.some(
    hosts.slice(1),
    calm || mix.lopsided ? 1 : mix.declaring ? 0.5 : 0.75,
  )) {
    await administer(load, "operator", command("add", { name, address, zone }), 5000);
    if (!calm && policy.promotion === Promotion.MANUAL && random.chance(0.7)) {
      await administer(load, "operator", command("promote", { name }), 5000);
    }
  }
  const voters = () => referee.ledger.state.roster.members.filter(({ voter }) => voter).length;
  if (calm) must(await world.within(patienceMs, () => voters() === 3), "ready learners are promoted up to the target");
}

/** Automation waits for calmer times than a storm has, so the storm breaks just as it acts. */
async function meetAutomation(load: Load, mix: Mix): Promise<void> {
  const { world } = load;
  for (const { name } of world.random.some(world.hosts.slice(3), 0.4))
    await administer(load, "operator", command("promote", { name }), 5000);
  await world.sleep(4000);
  await strikeOnce(world, mix.faults, 1500);
}

function addClients(load: Load, mix: Mix): void {
  const { world, referee } = load;
  for (let n = 1; n <= mix.administrators; n++) addAdministrator(load, `admin${n}`, mix.administratorPauseMs);
  for (let n = 1; n <= mix.appliers; n++) addApplier(load, `applier${n}`, mix.administratorPauseMs);
  if (mix.declaring && mix.weather === "storm")
    addCaretaker(load, "caretaker", mix.administratorPauseMs * (mix.lopsided ? 3 : 1));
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

function loseZone({ hosts, random }: World): void {
  const lost = random.pick(zones);
  for (const host of hosts) if (host.zone === lost) host.crash();
}
