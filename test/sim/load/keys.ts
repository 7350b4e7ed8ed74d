import { createBatcher, type Kind, write } from "./calls.ts";
import type { Load } from "./load.ts";
import { keyNames } from "./names.ts";
import { read } from "./reads.ts";

export function chooseKeyChange({ world: { random }, referee: { ledger } }: Load, key = random.pick(keyNames)): Kind {
  const home = random.pick(ledger.state.roster.members)?.name ?? "nobody";
  const expectedEpoch = random.chance(0.3) ? ledger.model.keys.all.get(key)?.epoch : undefined;
  const kind = random.pick(["assign", "assign", "transfer", "advance", "advance", "forget"] as const);
  return { case: kind, value: { key, home, expectedEpoch } };
}

/** Changes keys as a plain client and as the SDK do, and reads. */
export function addKeyClient(load: Load, actor: string, pauseMs: number): void {
  const choose = () => chooseKeyChange(load);
  const actions = [createBatcher(load, actor, choose), () => write(load, actor, choose()), () => read(load, actor)];
  load.repeat(pauseMs, () => load.world.random.pick(actions)());
}
