import type { View } from "@quorate/api/internal/v1/control";
import { Health } from "@quorate/api/v1/roster";
import { failureTolerance } from "@quorate/policy";
import type { Logger } from "@quorate/runtime/ports";

/** For one term of a leader: logs each member that it loses, and each that it regains. */
export function createHealthLog(log: Logger): (view: View) => void {
  const lost = new Set<string>();
  return (view) => {
    for (const name of lost) if (!view.progress.some((each) => each.name === name)) lost.delete(name);
    for (const { name: member, health, problem } of view.progress) {
      const undecided = health === Health.CATCHING_UP || health === Health.UNSPECIFIED;
      if (undecided || (health !== Health.HEALTHY) === lost.has(member)) continue;
      const facts = { member, failureTolerance: failureTolerance(view) };
      if (lost.delete(member)) log.info(facts, "regained a member");
      else log.warn({ ...facts, cause: problem }, "lost a member");
      if (health !== Health.HEALTHY) lost.add(member);
    }
  };
}
