import { create } from "@bufbuild/protobuf";
import type { Roster } from "@quorate/api/storage/v1/log";
import { type Effect, EffectSchema } from "@quorate/api/v1/membership";
import { votersOf } from "@quorate/state";
import { extraVoters } from "./automation/demotion.ts";
import { changesVoters } from "./guards.ts";
import { warnOfPreferredZone } from "./leadership.ts";
import { foresee } from "./reconcile.ts";
import { changesNothing, type Situation, type Step } from "./step.ts";
import { isHealthy, losesZoneTolerance, spareVoters, warnOfMissingZones, warnOfSpellings } from "./tolerance.ts";

/** What the whole command does, from this step to its last. */
export function effectOf({ view, roster }: Situation, step: Step): Effect {
  const end = step.goal ?? step.roster ?? roster;
  const oldVoters = votersOf(roster);
  const newVoters = votersOf(end);
  // The command waits for a new disk or a new voter to catch up, so it is healthy by the end.
  const renewed = end.members
    .filter(
      ({ name, voter, disk }) =>
        voter && !roster.members.some((old) => old.name === name && old.voter && old.disk === disk),
    )
    .map(({ name }) => name);
  const before = Math.max(
    0,
    spareVoters(oldVoters, (name) => isHealthy(view, name)),
  );
  const spare = spareVoters(newVoters, (name) => isHealthy(view, name) || renewed.includes(name));
  const after = step.plan?.at(-1)?.failureTolerance ?? Math.max(0, spare);
  const even = changesVoters(roster, end) && newVoters.length % 2 === 0;
  const upgrades = end.clusterVersion > roster.clusterVersion;
  const follows = end.policy === roster.policy || step.plan ? [] : foresee(view, end);
  const warnings = [
    upgrades && `at cluster version ${end.clusterVersion}, no service can go back to older software`,
    after < before && `failure tolerance falls from ${before} to ${after}`,
    even && `an even number of voters: ${newVoters.length} tolerate no more failures than ${newVoters.length - 1}`,
    losesZoneTolerance(roster, end) && "the cluster no longer survives the loss of any one zone",
    changesVoters(roster, end) &&
      extraVoters(end) > 0 &&
      "demote_extra_voters is on, so automation will bring the voters back down to the target",
    ...newWarnings(roster, end),
    follows.length > 0 && `automation will follow this by ${follows.join(", then ")}`,
    ...(step.warnings ?? []),
    step.revocation?.now === true &&
      "the holder may go on working beside the next one until it hears: only what checks epochs stays safe",
  ];
  return create(EffectSchema, {
    rosterVersion: roster.version,
    noChange: changesNothing(step),
    oldVoters,
    newVoters,
    oldFailureTolerance: before,
    newFailureTolerance: after,
    warnings: warnings.filter((warning) => warning !== false),
    steps: step.plan ?? [],
    successor: step.successor ?? "",
    newClusterVersion: upgrades ? end.clusterVersion : 0,
  });
}

function newWarnings(before: Roster, after: Roster): string[] {
  const warningsOf = (roster: Roster): string[] => [
    ...warnOfPreferredZone(
      roster.policy,
      roster.members.filter(({ voter }) => voter),
    ),
    ...warnOfSpellings(roster),
    ...warnOfMissingZones(roster),
  ];
  return warningsOf(after).filter((warning) => !warningsOf(before).includes(warning));
}
