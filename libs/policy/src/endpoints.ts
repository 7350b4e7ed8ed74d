import type { View } from "@quorate/api/internal/v1/control";
import type { Member, Roster } from "@quorate/api/storage/v1/log";
import type { JoinRequest } from "@quorate/api/v1/membership";
import { Health } from "@quorate/api/v1/roster";
import { clusterVersionOf } from "@quorate/state";
import { sameEndpoint } from "./address.ts";
import type { Situation } from "./step.ts";
import { progressOf } from "./tolerance.ts";

/**
 * The endpoint that a join may store, or empty. Clients send their tokens there, so the join token's word is not
 * enough: the node itself must have told the leader the same, over mutual TLS.
 */
export function confirmedEndpoint({ occupants }: Situation, request: JoinRequest): string {
  const { identity, controlEndpoint = "" } = occupants.get(request.address) ?? {};
  const isJoiner = identity?.name === request.name && identity.disk === request.diskId;
  return isJoiner && sameEndpoint(controlEndpoint, request.controlEndpoint) ? controlEndpoint : "";
}

/**
 * The endpoint that clients may be told of, or empty. An authority of version 0.1 stores whatever a join says, so at
 * cluster version 1 a learner may be made up. A voter has answered, only an administrator admits a member with no
 * disk, and an upgrade is finished only once every member answers.
 */
export function publishedEndpoint(roster: Roster, member: Member, hasAnswered: boolean): string {
  const trusted = hasAnswered || member.voter || member.disk === "" || clusterVersionOf(roster) > 1;
  return trusted ? member.controlEndpoint : "";
}

/** A member counts as catching up before its first answer too, but only an answer gives its software's version. */
export function hasAnswered(view: View, name: string): boolean {
  const { health, softwareVersion } = progressOf(view, name);
  return health === Health.HEALTHY || (health === Health.CATCHING_UP && softwareVersion !== "");
}
