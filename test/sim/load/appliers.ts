import { Reason } from "@quorate/api/v1/errors";
import { administer } from "./administrators.ts";
import { type Apply, anyDeclaration } from "./declarations.ts";
import type { Load } from "./load.ts";

const unfinished = [Reason.OUTCOME_UNKNOWN, Reason.NO_LEADER, Reason.LEARNER_NOT_READY];

/** Applies one file after another. It often has too little time, and then mostly runs the same file again. */
export function addApplier(load: Load, actor: string, pauseMs: number): void {
  const { world, referee } = load;
  const { random } = world;
  let interrupted: Apply | undefined;
  load.repeat(pauseMs, async () => {
    const apply = interrupted ?? anyDeclaration(load);
    const timeoutMs = random.chance(0.5) ? random.scale(6, 40) * world.network.latencyMs : undefined;
    const { refusal } = await administer(load, actor, apply, timeoutMs);
    const claimed = referee.ledger.applies.underWay?.request.roster === apply.request.roster;
    if (refusal?.message.includes("an apply of another roster")) world.reached("a rival apply was refused");
    interrupted = refusal && (claimed || unfinished.includes(refusal.reason)) && random.chance(0.9) ? apply : undefined;
  });
}
