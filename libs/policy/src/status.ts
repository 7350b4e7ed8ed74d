import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type View, ViewSchema } from "@quorate/api/internal/v1/control";
import type { Peer } from "@quorate/api/storage/v1/identity";
import { type Roster, RosterSchema, type Member as StoredMember } from "@quorate/api/storage/v1/log";
import { type GetStatusResponse, GetStatusResponseSchema } from "@quorate/api/v1/membership";
import { type Member, MemberSchema, Phase, Promotion, Role } from "@quorate/api/v1/roster";
import { clusterVersionOf, newestClusterVersion, noRoster, votersOf } from "@quorate/state";
import { nextVoter, vacancies } from "./automation/promotion.ts";
import { hasAnswered, publishedEndpoint } from "./endpoints.ts";
import { whyNotReady } from "./readiness.ts";
import { describeAutomation } from "./reconcile.ts";
import { warnOfBytes } from "./settings.ts";
import { isHealthy, progressOf, spareVoters, survivesZoneLoss, warnOfSpellings } from "./tolerance.ts";
import { upgradeStatus } from "./upgrade.ts";

/**
 * The sets of voters that must each keep a majority. Once a change's last entry is on its way, the health of a voter
 * that leaves is no longer known, so only the new voters count. That is one round trip early.
 */
function votingSets({ roster = noRoster, transition }: View): (readonly string[])[] {
  if (!transition) return [votersOf(roster)];
  return transition.phase === Phase.FINAL ? [transition.newVoters] : [transition.newVoters, transition.oldVoters];
}

export function toleratesZoneLoss(view: View): boolean {
  const { roster = noRoster } = view;
  return votingSets(view).every((voters) => {
    const members = roster.members.map((member) => ({ ...member, voter: voters.includes(member.name) }));
    return survivesZoneLoss({ ...roster, members }, (name) => isHealthy(view, name));
  });
}

export function failureTolerance(view: View): number {
  const spare = votingSets(view).map((voters) => spareVoters(voters, (name) => isHealthy(view, name)));
  return Math.max(0, Math.min(...spare));
}

/** A view with no progress, such as a past version's, gives a status with no health. */
export function statusOf(view: View): GetStatusResponse {
  const { roster = noRoster, clusterId, generation, leader, term, commitIndex, transition, leasesPaused } = view;
  const paused = "no lease is granted until holders from before the recovery have run out, or `quorate lease resume`";
  const disputed =
    "the members' states differ, and no majority of the voters agrees on one: see docs/guarantees.md#members-compare-their-states";
  const upgrade = upgradeStatus(view);
  const automation = describeAutomation(view);
  return create(GetStatusResponseSchema, {
    clusterVersion: clusterVersionOf(roster),
    upgradePending: upgrade.pending,
    services: view.services,
    shares: view.shares,
    usedBytes: view.usedBytes,
    statesDisputed: view.statesDisputed,
    agreedIndex: view.agreedIndex,
    clusterId,
    generation,
    leader,
    term,
    commitIndex,
    transition,
    leasesPaused,
    rosterVersion: roster.version,
    policy: roster.policy,
    lastChange: roster.lastChange,
    failureTolerance: failureTolerance(view),
    survivesZoneLoss: toleratesZoneLoss(view),
    members: roster.members.map((member) => describeMember(view, roster, member)),
    automation: automation.map(({ words }) => words),
    warnings: [
      ...automation.filter(({ kind }) => kind === "blocked").map(({ words }) => words),
      ...(view.statesDisputed ? [disputed] : []),
      ...(leasesPaused ? [paused] : []),
      ...upgrade.warnings,
      ...warnOfBytes(view),
      ...warnOfSpellings(roster),
    ],
  });
}

export function staticStatus(peers: readonly Peer[]): GetStatusResponse {
  const members = peers
    .map(({ name, address, nonVoter }) => ({ name, address, voter: !nonVoter, held: nonVoter }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const roster = create(RosterSchema, { version: 1n, members, clusterVersion: newestClusterVersion });
  return statusOf(create(ViewSchema, { roster }));
}

function describeMember(view: View, roster: Roster, member: StoredMember): Member {
  const { name, address, zone, held, heldByHealing, voter, neverLead, maintenance } = member;
  const { health, problem, lag, keys, softwareVersion, maxClusterVersion, certificateExpiryMs } = progressOf(
    view,
    name,
  );
  return create(MemberSchema, {
    name,
    address,
    zone,
    controlEndpoint: publishedEndpoint(roster, member, hasAnswered(view, name)),
    held,
    heldByHealing,
    neverLead,
    maintenanceUntil: maintenance && timestampFromMs(Number(maintenance.untilMs)),
    health,
    problem,
    lag,
    keys,
    softwareVersion,
    maxClusterVersion,
    role: voter ? Role.VOTER : Role.LEARNER,
    diskId: member.disk,
    notPromotedBecause: voter ? "" : whyLearner(view, roster, member),
    certificateExpiry: certificateExpiryMs > 0n ? timestampFromMs(Number(certificateExpiryMs)) : undefined,
  });
}

function whyLearner(view: View, roster: Roster, member: StoredMember): string {
  const { name, held, reseating } = member;
  if (view.transition?.newVoters.includes(name)) return "it is being promoted";
  if (reseating) return `its reseat is unfinished: run \`quorate member reseat ${name}\``;
  if (member.heldByHealing && roster.policy?.rebalanceZones)
    return "held since it failed: a command or rebalancing promotes it";
  if (held) return "held: only a command promotes it";
  if (member.maintenance) return "in maintenance";
  const notReady = whyNotReady(view, name);
  if (notReady) return notReady;
  if (roster.policy?.promotion === Promotion.MANUAL) return "promotion is manual";
  const target = roster.policy?.targetVoters;
  if (vacancies(roster) <= 0) return `target reached (${target} ${target === 1 ? "voter" : "voters"})`;
  if (!isHealthy(view, name)) return "";
  if (roster.application) return "an apply is under way";
  if (view.transition || nextVoter(view, roster)) return "waiting its turn: learners are promoted one at a time";
  return "as a voter it would cost the cluster its zone tolerance";
}
