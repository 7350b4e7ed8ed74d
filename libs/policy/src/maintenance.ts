import { create } from "@bufbuild/protobuf";
import type { Duration } from "@bufbuild/protobuf/wkt";
import type { View } from "@quorate/api/internal/v1/control";
import { MaintenanceSchema, type Member, type Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { MaintainMemberRequest } from "@quorate/api/v1/membership";
import { memberOf, refuse, votersOf, withMember } from "@quorate/state";
import { InvalidInput } from "./input.ts";
import { successorsOf } from "./leadership.ts";
import { msOf } from "./settings.ts";
import { type Decision, noChange, type Situation, type Step, unknownMember } from "./step.ts";
import { isHealthy, isUp, spareVoters } from "./tolerance.ts";

const longestMs = 7 * 24 * 3_600_000;

export function checkMaintenanceTime(duration: Duration | undefined): void {
  const ms = msOf(duration) ?? 0;
  if (!(ms >= 1000 && ms <= longestMs)) throw new InvalidInput("maintenance must last from 1 s to 7 days");
}

/** Leadership moves first, so that the answer means that the member can be stopped. */
export function reviewMaintain({ view, roster }: Situation, { name, duration }: MaintainMemberRequest): Decision {
  const member = memberOf(roster, name);
  if (!member) return unknownMember(name);
  const ms = BigInt(Math.ceil(msOf(duration) ?? 0));
  const maintenance = create(MaintenanceSchema, { endsMs: view.clockMs + ms, untilMs: view.wallMs + ms });
  const next = withMember(roster, { ...member, maintenance });
  const exposed = member.voter && checkMaintenance(next, (voter) => isHealthy(view, voter));
  // A new leader sees every voter as behind for a moment, and so does any leader one that has just rebooted.
  const awaits = exposed ? next.members.find((each) => isBehind(view, each))?.name : undefined;
  const refusal = exposed && checkMaintenance(next, (voter) => isUp(view, voter));
  if (refusal) return refusal;
  const successor = name === view.leader ? successorsOf(view, next)[0]?.name : undefined;
  if (successor) return { successor, awaits, goal: next, detail: `leadership to ${successor}` };
  return { roster: next, awaits, detail: `for ${Number(ms) / 1000} s` };
}

function isBehind(view: View, { name, voter, maintenance }: Member): boolean {
  return voter && !maintenance && isUp(view, name) && !isHealthy(view, name);
}

export function reviewResume(roster: Roster, name: string): Decision {
  const member = memberOf(roster, name);
  if (!member) return unknownMember(name);
  const step: Step = { roster: withMember(roster, { ...member, maintenance: undefined }) };
  return member.maintenance ? step : noChange;
}

/** The voters in maintenance may all go down at any moment, and the rest must then be a quorum. */
export function checkMaintenance(roster: Roster, works: (name: string) => boolean): Refusal | undefined {
  const voters = votersOf(roster);
  const away = voters.filter((name) => memberOf(roster, name)?.maintenance);
  if (away.length === 0 || spareVoters(voters, (name) => works(name) && !away.includes(name)) >= 0) return undefined;
  const down = voters.filter((name) => !works(name) && !away.includes(name));
  const cause = `with ${away.join(", ")} in maintenance${down.length > 0 ? ` and ${down.join(", ")} not healthy` : ""}`;
  const advice = voters.length < 3 ? "promote more voters first" : "wait for the others, or end another's maintenance";
  return refuse(
    "QUORUM_AT_RISK",
    `${cause}, too few of the ${voters.length} voters would be left for a quorum: ${advice}`,
  );
}
