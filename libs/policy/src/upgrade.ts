import type { View } from "@quorate/api/internal/v1/control";
import type { Refusal } from "@quorate/api/v1/errors";
import { type ConnectedService, Health } from "@quorate/api/v1/roster";
import { clusterVersionOf, describeOutdated, newestClusterVersion, noRoster, refuse } from "@quorate/state";
import { type Decision, noChange, type Situation } from "./step.ts";
import { progressOf } from "./tolerance.ts";

/** Everyone who must follow a new cluster version. A member that does not answer has 0 as its highest. */
export interface Fleet {
  readonly progress: readonly { readonly name: string; readonly maxClusterVersion: number }[];
  readonly services: readonly ConnectedService[];
}

/** A view remembers what such a member last ran, but it would not answer from its own disk now. */
const absent: ReadonlySet<Health> = new Set([Health.UNREACHABLE, Health.WRONG_IDENTITY, Health.DISK_LOST]);

/** A leader that can raise the version asks every member afresh before it does. An older one cannot, so it is judged here. */
export function reviewUpgrade({ view, roster }: Situation): Decision {
  const [from, to] = [clusterVersionOf(roster), newestClusterVersion];
  if (from >= to) return noChange;
  const refusal = progressOf(view, view.leader).maxClusterVersion < to ? checkUpgrade(view, to) : undefined;
  return refusal ?? { roster: { ...roster, clusterVersion: to }, detail: `cluster version ${from} to ${to}` };
}

export function checkUpgrade(fleet: Fleet, version: number): Refusal | undefined {
  const obstacles = obstaclesTo(fleet, version);
  if (obstacles === "") return undefined;
  const advice = "upgrade and start each of them, or remove a member that is gone for good";
  return refuse("UPGRADE_NEEDED", `the cluster cannot move to version ${version} while ${obstacles}: ${advice}`);
}

/** Where an upgrade stands, for a status. */
export function upgradeStatus(view: View): { pending: boolean; warnings: string[] } {
  const version = clusterVersionOf(view.roster ?? noRoster);
  const warnings = view.services
    .filter(({ maxClusterVersion }) => maxClusterVersion < version)
    .map((service) => describeOutdated(describeService(service), service.maxClusterVersion, version));
  if (version >= newestClusterVersion) return { pending: false, warnings };
  const progress = view.progress.map((each) => (absent.has(each.health) ? { ...each, maxClusterVersion: 0 } : each));
  const obstacles = obstaclesTo({ progress, services: view.services }, newestClusterVersion);
  const next = obstacles === "" ? "run `quorate upgrade finish`" : obstacles;
  warnings.push(`an upgrade to cluster version ${newestClusterVersion} waits to be finished: ${next}`);
  return { pending: obstacles === "", warnings };
}

export function describeService({ role, host }: ConnectedService): string {
  return `the ${role === "audit" ? "audit sink" : role} at ${host}`;
}

function obstaclesTo({ progress, services }: Fleet, version: number): string {
  const behind = progress.filter(({ maxClusterVersion }) => maxClusterVersion < version);
  const silent = behind.filter(({ maxClusterVersion }) => maxClusterVersion === 0).map(({ name }) => name);
  const older = [
    ...behind.filter(({ maxClusterVersion }) => maxClusterVersion > 0).map(({ name }) => name),
    ...new Set(services.filter(({ maxClusterVersion }) => maxClusterVersion < version).map(describeService)),
  ];
  const clause = (names: string[], one: string, many: string): string[] =>
    names.length === 0 ? [] : [`${names.join(", ")} ${names.length === 1 ? one : many}`];
  return [
    ...clause(older, "runs older software", "run older software"),
    ...clause(silent, "does not answer", "do not answer"),
  ].join(" and ");
}
