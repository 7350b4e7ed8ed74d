import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health, Promotion, Role } from "@quorate/api/v1/roster";
import { words } from "./render-status.ts";

/** Why the cluster is not yet healthy and at rest, or undefined if it is. */
export function unsettled(status: GetStatusResponse): string | undefined {
  const { stale, statesDisputed, transition, members, policy, authority } = status;
  if (authority?.staticRoster) return undefined;
  if (stale) return "no leader has a quorum";
  if (statesDisputed) return "the members' states differ";
  if (transition) return `${transition.command} ${transition.target} is in flight`;
  const unwell = members.find(({ health }) => health !== Health.HEALTHY);
  if (unwell) return `${unwell.name} is not healthy (${words(Health[unwell.health]) || unwell.problem})`;

  const voters = members.filter(({ role }) => role === Role.VOTER).length;
  const short = policy?.promotion === Promotion.AUTOMATIC && voters < (policy.targetVoters ?? 0);
  const next = members.find(({ role, held, maintenanceUntil }) => role === Role.LEARNER && !held && !maintenanceUntil);
  return short && next ? `${next.name} is yet to be promoted` : undefined;
}
