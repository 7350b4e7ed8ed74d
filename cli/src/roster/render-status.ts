import { timestampDate } from "@bufbuild/protobuf/wkt";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health, type Member, Phase, Promotion, Role, type Share } from "@quorate/api/v1/roster";
import { formatBytes } from "@quorate/state/sizes";
import { table } from "../shared/index.ts";

/** `CATCHING_UP` as `catching up`. */
export function words(enumName: string | undefined): string {
  return enumName === undefined || enumName === "UNSPECIFIED" ? "" : enumName.toLowerCase().replaceAll("_", " ");
}

export function count(amount: number | bigint, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString("en-US")} ${Number(amount) === 1 ? one : many}`;
}

/** An authority that reaches no node still has the roster, but its counts are zeros that nobody reported. */
function hasCounts({ stale, term }: GetStatusResponse): boolean {
  return !stale || term > 0n;
}

export function renderStatus(status: GetStatusResponse): string[] {
  const rows = status.members.map((member) => [
    member.name,
    roleOf(member, status.leader),
    words(Health[member.health]),
    member.health === Health.UNSPECIFIED || !hasCounts(status) ? "" : member.lag,
    hasCounts(status) ? member.keys : "",
    member.zone,
    member.address,
    member.softwareVersion,
  ]);
  const notes = [
    ...status.members.flatMap(notesOn),
    ...status.automation.filter((line) => !status.warnings.includes(line)).map((line) => `automation: ${line}`),
    ...status.warnings.map((warning) => `warning: ${warning}`),
  ];
  return [
    ...table([], summary(status)),
    "",
    ...table(["NAME", "ROLE", "HEALTH", "LAG", "KEYS", "ZONE", "ADDRESS", "VERSION"], rows),
    ...renderShares(status.shares),
    ...(notes.length > 0 ? ["", ...notes] : []),
  ];
}

/** Only the actors that use a noticeable part of their share. `--json` has the rest. */
function renderShares(shares: readonly Share[]): string[] {
  const rows = shares.flatMap(({ name, actors }) =>
    actors
      .filter(({ used, limit }) => 1000n * used >= limit)
      .map(({ actor, used, limit }) => [name, actor, used, limit]),
  );
  return rows.length === 0 ? [] : ["", ...table(["SHARE", "ACTOR", "USED", "MAY USE"], rows)];
}

function summary(status: GetStatusResponse): string[][] {
  const voters = status.members.filter(({ role }) => role === Role.VOTER).length;
  if (status.authority?.staticRoster) return [["Roster", `static, ${count(voters, "voter")}; no consensus runs`]];

  const { policy, transition } = status;
  const aim =
    policy?.promotion === Promotion.MANUAL ? "manual promotion" : `target ${policy?.targetVoters ?? "unknown"}`;
  const rows = [
    ["Cluster", `${status.clusterId}${status.generation > 1n ? `, generation ${status.generation}` : ""}`],
    ["Leader", hasCounts(status) ? `${status.leader || "none"}, term ${status.term}` : "unknown"],
    ["Roster", `version ${status.rosterVersion}, ${count(voters, "voter")} (${aim})`],
    ["Tolerates", tolerance(status)],
  ];
  // An authority of version 1 does not say.
  if (status.clusterVersion > 0) rows.push(["Version", versions(status)]);
  if (policy?.maxBytes && hasCounts(status)) {
    rows.push(["Data", `${formatBytes(status.usedBytes)} of ${formatBytes(policy.maxBytes)}`]);
  }
  if (transition) {
    const { command, target, actor, oldVoters, newVoters, phase } = transition;
    const change = `${oldVoters.join(", ")} -> ${newVoters.join(", ")}`;
    rows.push(["In flight", `${command} ${target} by ${actor}: ${change} (${words(Phase[phase])})`]);
  }
  if (status.leasesPaused) rows.push(["Leases", "paused after a recovery; `quorate lease resume` ends the wait"]);
  if (status.stale) rows.unshift(["STALE", "no quorum confirmed this: it is what the reachable nodes know"]);
  return rows;
}

function versions({ clusterVersion, services }: GetStatusResponse): string {
  const running = services.map(({ role, softwareVersion }) => `${role} ${softwareVersion || "0.1"}`);
  return [`cluster version ${clusterVersion}`, ...new Set(running)].join(", ");
}

function tolerance({ quorumLost, failureTolerance, survivesZoneLoss, members }: GetStatusResponse): string {
  if (quorumLost) return "nothing: the quorum is lost, and no change can commit";
  const failures = failureTolerance === 0 ? "no voter failure" : count(failureTolerance, "voter failure");
  if (members.every(({ zone }) => zone === "")) return failures;
  return `${failures}; ${survivesZoneLoss ? "survives the loss of any one zone" : "losing one zone can cost the quorum"}`;
}

function roleOf({ name, role, held, neverLead, maintenanceUntil }: Member, leader: string): string {
  const marks = [
    name === leader && "leader",
    held && "held",
    neverLead && "never leads",
    maintenanceUntil && "maintenance",
  ];
  return [words(Role[role]), ...marks.filter(Boolean).map((mark) => `(${mark})`)].join(" ");
}

function notesOn({ name, problem, notPromotedBecause, maintenanceUntil }: Member): string[] {
  return [
    ...(maintenanceUntil ? [`${name} is in maintenance until ${timestampDate(maintenanceUntil).toISOString()}`] : []),
    ...(problem ? [`${name}: ${problem}`] : []),
    ...(notPromotedBecause && notPromotedBecause !== problem ? [`${name} is not a voter: ${notPromotedBecause}`] : []),
  ];
}
