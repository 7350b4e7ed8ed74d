import { type Core, follow, type Leader, noData, type Transfer } from "./core.ts";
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
  const { lastIndex, configuration } = core.log;
  if (core.commit < lastIndex || (transfer.told && !leader.broadcast)) return;
  for (const name of configuration.voters) {
    const progress = leader.progress.get(name);
    if (!progress || (transfer.target ?? name) !== name) continue;
    if (progress.match < lastIndex || progress.round < transfer.round) continue;
    core.pending.send({ to: progress.seat, message: { kind: "takeOver", term: core.term, data: transfer.data } });
    transfer.target = name;
    transfer.told = true;
    if (leaving) follow(core, core.term);
    return;
  }
}
