import { setTimeout as sleep } from "node:timers/promises";
import type { ServiceProcess } from "../e2e/harness/index.ts";
import type { Dice } from "./dice.ts";
import type { Scene } from "./scene.ts";

type Fault = (scene: Scene, victims: ServiceProcess[], ms: number) => Promise<unknown>;

function toEach(strike: (victim: ServiceProcess, ms: number) => Promise<void>): Fault {
  return (scene, victims, ms) => Promise.all(victims.map((victim) => scene.handle(victim, () => strike(victim, ms))));
}

const faults: Record<string, Fault> = {
  kill: toEach(async (victim, ms) => {
    await victim.kill();
    await sleep(ms / 2);
    await victim.start();
  }),
  pause: toEach(async (victim, ms) => {
    victim.pause();
    await sleep(ms);
    victim.resume();
  }),
  async isolate({ cluster: { network } }, victims, ms) {
    network.isolate(...victims.map(({ name }) => name));
    await sleep(ms);
    network.heal();
  },
  // The authorities still reach both sides, so a leader without a quorum goes on getting calls.
  async partition({ cluster: { network }, nodes }, victims, ms) {
    const names = victims.map(({ name }) => name);
    const others = nodes.map(({ name }) => name).filter((name) => !names.includes(name));
    network.partition(names, others);
    await sleep(ms);
    network.heal();
  },
};

const targets: Record<string, (scene: Scene, dice: Dice) => (ServiceProcess | undefined)[]> = {
  leader: ({ cluster, status }) => [cluster.process(status.leader)],
  node: ({ nodes }, dice) => [dice.pick(nodes)],
  nodes: ({ cluster, status, nodes }, dice) => [cluster.process(status.leader), dice.pick(nodes), dice.pick(nodes)],
  authority: ({ cluster }, dice) => [dice.pick([cluster.authority, cluster.process("authority2")])],
  sink: ({ cluster }) => [cluster.sink],
};

const deck = Object.entries(faults)
  .flatMap(([kind, fault]) => Object.entries(targets).map(([target, choose]) => ({ kind, fault, target, choose })))
  .filter(({ kind, target }) => kind !== "partition" || !["authority", "sink"].includes(target));

/** Strikes and heals until the run is over. A fault lasts from well under an election timeout to well over one. */
export async function injectFaults(scene: Scene, dice: Dice): Promise<void> {
  for (const { kind, fault, target, choose } of dice.deal(deck)) {
    await sleep(dice.between(200, 1500));
    if (scene.over) return;
    const victims = [...new Set(choose(scene, dice))].filter((victim) => victim !== undefined);
    const ms = dice.between(200, 3000);
    scene.note(`${kind} ${victims.map(({ name }) => name)} for ${ms} ms`);
    await fault(scene, victims, ms);
    scene.faults.add(`${kind} ${target}`);
  }
}
