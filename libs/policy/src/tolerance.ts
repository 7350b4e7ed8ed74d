import { create } from "@bufbuild/protobuf";
import { type Progress, ProgressSchema, type View } from "@quorate/api/internal/v1/control";
import type { Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { Health } from "@quorate/api/v1/roster";
import { majorityOf } from "@quorate/raft";
import { memberOf, refuse } from "@quorate/state";
import { quote, sameZone } from "./input.ts";

const noProgress = create(ProgressSchema);

export function progressOf(view: View, name: string): Progress {
  return view.progress.find((progress) => progress.name === name) ?? noProgress;
}

/** It answers, over a link that is up, and has caught up. */
export function isHealthy(view: View, name: string): boolean {
  return progressOf(view, name).health === Health.HEALTHY;
}

/** It is healthy, and is not about to be taken down. */
export function isDependable(view: View, roster: Roster, name: string): boolean {
  return isHealthy(view, name) && !memberOf(roster, name)?.maintenance;
}

/** How many working voters there are beyond a majority. Negative if they are not one. */
export function spareVoters(voters: readonly string[], works: (name: string) => boolean): number {
  return voters.filter(works).length - majorityOf(voters.length);
}

/** How many voters are in this zone. */
export function crowding({ members }: Roster, zone: string): number {
  return members.filter((member) => member.voter && sameZone(member.zone, zone)).length;
}

/** Voters with no zone count as one zone together, since nothing says that they fail apart. */
export function survivesZoneLoss(roster: Roster, works: (name: string) => boolean = () => true): boolean {
  const voters = roster.members.filter((member) => member.voter);
  const survives = (zone: string): boolean =>
    voters.filter((voter) => !sameZone(voter.zone, zone) && works(voter.name)).length >= majorityOf(voters.length);
  return voters.length > 0 && voters.every((voter) => survives(voter.zone));
}

export function losesZoneTolerance(before: Roster, after: Roster): boolean {
  return survivesZoneLoss(before) && !survivesZoneLoss(after);
}

export function checkZones(before: Roster, after: Roster, policy = before.policy): Refusal | undefined {
  if (!policy?.requireZoneTolerance || !losesZoneTolerance(before, after)) return undefined;
  const waysOut = "use `quorate member replace` within the zone, or switch require_zone_tolerance off";
  return refuse("ZONE_AT_RISK", `afterwards the loss of one zone would cost the quorum: ${waysOut}`);
}

/** It is healthy, or will be once it has caught up. */
export function isUp(view: View, name: string): boolean {
  return isHealthy(view, name) || progressOf(view, name).health === Health.CATCHING_UP;
}

/** They count as one zone, which whoever typed them may not expect. */
export function warnOfSpellings({ members }: Roster): string[] {
  const zones = [...new Set(members.map(({ zone }) => zone))].sort();
  return zones.flatMap((zone) => {
    const first = zones.find((other) => sameZone(other, zone)) ?? zone;
    return first === zone ? [] : [`the zones ${quote(first)} and ${quote(zone)} differ only in case, and count as one`];
  });
}

/** Beside voters that have a zone, one that has none was probably forgotten. */
export function warnOfMissingZones({ members }: Roster): string[] {
  const voters = members.filter(({ voter }) => voter);
  if (voters.every(({ zone }) => zone === "")) return [];
  return voters
    .filter(({ zone }) => zone === "")
    .map(({ name }) => `${name} votes with no zone, unlike others: run \`quorate member update ${name} --zone ZONE\``);
}
