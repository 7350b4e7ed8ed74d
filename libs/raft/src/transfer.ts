import { type Core, follow, type Leader, noData, reluctanceOf, type Transfer } from "./core.ts";
import { beginRound, isLameDuck } from "./leader.ts";

export function beginTransfer(core: Core, leader: Leader, target?: string, data: Uint8Array = noData): Transfer {
  const deadline = core.environment.now() + core.environment.electionMs;
  leader.transfer = { target, data, round: beginRound(leader), deadline, told: false };
  return leader.transfer;
}

/**
 * The successor must have answered since the transfer began, and hold the whole log. The log must
 * also be committed, so that no caller is left with an unknown outcome.
 */
export function advanceTransfer(core: Core, leader: Leader): void {
  const leaving = isLameDuck(core);
  const transfer = leader.transfer ?? (leaving ? beginTransfer(core, leader) : undefined);
  if (!transfer) return;
  if (core.environment.now() >= transfer.deadline) {
    leader.transfer = undefined;
    if (leaving) follow(core, core.term);
    return;
  }
  const { lastIndex } = core.log;
  if (core.commit < lastIndex || (transfer.told && !leader.broadcast)) return;
  for (const name of candidates(core, leader, transfer)) {
    const progress = leader.progress.get(name);
    if (!progress) continue;
    if (progress.match < lastIndex || progress.round < transfer.round) continue;
    core.pending.send({ to: progress.seat, message: { kind: "takeOver", term: core.term, data: transfer.data } });
    transfer.target = name;
    transfer.told = true;
    if (leaving) follow(core, core.term);
    return;
  }
}

/**
 * The least reluctant voters that seem to be up get half the time to themselves, since another would only hand over
 * again. Among them, so do those that have caught up.
 */
function candidates(core: Core, leader: Leader, { target, deadline }: Transfer): readonly string[] {
  const { voters } = core.log.configuration;
  if (target !== undefined) return voters.filter((name) => name === target);
  const { electionMs } = core.environment;
  const [now, halfMs] = [core.environment.now(), electionMs / 2];
  if (now >= deadline - halfMs) return voters;
  const up = voters.filter((name) => now - (leader.progress.get(name)?.heardAt ?? Number.NEGATIVE_INFINITY) < halfMs);
  const least = Math.min(...up.map((name) => reluctanceOf(core, name)));
  const willing = voters.filter((name) => reluctanceOf(core, name) <= least);
  const able = willing.filter((name) => up.includes(name) && leader.progress.get(name)?.isCaughtUp(now, electionMs));
  return able.length > 0 ? able : willing;
}
