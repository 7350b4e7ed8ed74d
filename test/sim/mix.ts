import { defaultNodeSettings } from "@quorate/node/logic";
import { corruptions } from "./corruptions.ts";
import { faults } from "./faults.ts";
import type { Random } from "./world/random.ts";

export type Mix = ReturnType<typeof drawMix>;

/** Everything that makes one seed's run unlike another's, apart from its timing. */
export function drawMix(random: Random) {
  const sometimes = (low: number, high: number) => (random.chance(0.4) ? random.scale(low, high) : 0);
  /** Besides the usual storm: only a flapping link, a voter or a zone dead for long, or leadership that keeps moving. */
  const weather = random.chance(0.1)
    ? random.pick(["flapping", "flapping", "long outage", "zone outage", "restless", "restless"])
    : "storm";
  const storm = weather === "storm";
  const disaster = storm && random.chance(0.12);
  /** It starts on the released build. */
  const upgrading = storm && random.chance(0.36);
  const corruption = storm && !disaster && !upgrading && random.chance(0.25) && random.pick(Object.keys(corruptions));
  /** It has applies, maintenance, never-lead voters and the policies that need cluster version 2. */
  const declaring = storm ? random.chance(upgrading ? 0.15 : 0.35) : weather === "zone outage";
  /** The first voters share a zone, and operators do little, so that automation has both cause and time to act. */
  const lopsided = storm && declaring && !upgrading && random.chance(0.33);
  const sdkClients = random.pick(weather === "restless" ? [2, 3] : declaring ? [0, 0, 0, 0, 1] : [0, 0, 0, 1, 2, 3]);
  return {
    weather,
    hosts: random.pick(lopsided ? [5, 6] : storm ? [1, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 7, 9] : [4, 5]),
    settings: {
      ...defaultNodeSettings,
      heartbeatMs: random.pick([100, 200]),
      snapshotLogBytes: random.pick([2000, 6000, 20_000, 1e9]),
      snapshotChunkRows: random.pick([8, 64]),
      replayBytes: random.pick([100, defaultNodeSettings.replayBytes]),
      compareMs:
        corruption || upgrading || random.chance(0.3) ? random.pick([900, 2500]) : defaultNodeSettings.compareMs,
    },
    diskMs: random.scale(0.2, 8),
    drift: random.pick([0, 0.02]),
    network: {
      latencyMs: random.scale(0.2, 15),
      loss: storm ? sometimes(0.005, 0.2) : 0,
      duplication: storm ? sometimes(0.005, 0.1) : 0,
      shortening: random.pick([0, 0.5, 0.9]),
      straggling: storm ? sometimes(0.005, 0.1) : 0,
    },
    durationMs: { storm: random.between(4000, 10_000), flapping: 4000, restless: 9000 }[weather] ?? 12_000,
    faults: storm ? random.some(Object.keys(faults), random.between(0.15, 0.6)) : [],
    faultPauseMs: random.scale(200, lopsided ? 4000 : 1500),
    administrators: storm && !lopsided ? (declaring ? random.integer(0, 2) : random.integer(1, 4)) : 0,
    declaring,
    lopsided,
    appliers: storm && declaring && !lopsided ? random.integer(1, 2) : 0,
    administratorPauseMs: random.scale(200, 1200),
    keyClients: random.pick(declaring ? [1] : [0, 1, 1, 2]),
    recordClients: declaring ? 0 : random.pick([0, 0, 0, 1, 2]),
    holders: random.pick([0, 0, 2, 3]),
    revoker: random.chance(0.3),
    sdkClients,
    workers: random.chance(declaring ? 0.05 : 0.25) ? random.integer(2, 4) : 0,
    partitions: random.integer(1, 7),
    streamTrouble: random.pick([0, 0.03, 0.15]),
    greedy: sdkClients > 0 && !upgrading && random.chance(0.08),
    clientPauseMs: random.scale(80, 600),
    watcher: random.chance(0.2),
    observer: random.chance(0.15),
    joining: random.chance(declaring ? 0.2 : 0.5),
    stranger: random.chance(upgrading ? 0.6 : 0.15),
    disaster,
    secondDisaster: disaster && !upgrading && random.chance(0.5),
    upgrading,
    rolloutPauseMs: random.scale(20, 400),
    corruption,
  };
}
