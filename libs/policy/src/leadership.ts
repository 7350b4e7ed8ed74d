import { Health } from "@quorate/api/v1/roster";
import { memberOf, refuse, votersOf } from "@quorate/state";
import { type Decision, noChange, type Situation, unknownMember } from "./step.ts";
import { isHealthy, progressOf } from "./tolerance.ts";

export function reviewTransfer({ view, roster }: Situation, name: string): Decision {
  if (name === view.leader) return noChange;
  const rank = (voter: string): number => Number(progressOf(view, voter).lag) + (isHealthy(view, voter) ? 0 : 2 ** 40);
  const others = votersOf(roster).filter((voter) => voter !== view.leader);
  const successor = name || others.sort((a, b) => rank(a) - rank(b))[0];
  if (!successor) return refuse("LAST_VOTER", `${view.leader} is the only voter, so nobody else can lead`);
  const member = memberOf(roster, successor);
  if (!member) return unknownMember(successor);
  if (!member.voter)
    return refuse("INVALID_REQUEST", `${successor} is a learner, and only a voter leads: promote it first`);
  const { health, problem } = progressOf(view, successor);
  // The leader would hold writes back for a whole election timeout before it gave up.
  if (health !== Health.HEALTHY && health !== Health.CATCHING_UP) {
    return refuse("NODE_UNREACHABLE", `${successor} cannot take over: ${problem}`);
  }
  return { successor, detail: `from ${view.leader}` };
}
