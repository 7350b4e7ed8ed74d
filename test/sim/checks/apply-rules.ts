import type { Change, Roster } from "@quorate/api/storage/v1/log";
import type { ApplyRosterRequest } from "@quorate/api/v1/membership";
import { Role } from "@quorate/api/v1/roster";
import { memberOf, votersOf } from "@quorate/state";
import type { World } from "../world/world.ts";
import type { Sent } from "./sent.ts";
import { must, show } from "./violation.ts";

export const lapseMs = 30_000;

const askedIn = ({ roster, prune, expectedVersion }: ApplyRosterRequest) => show([roster, prune, expectedVersion]);

/** Where a roster is not as declared, if anywhere. It is written apart from the product's comparison. */
export function departureFrom({ roster: declared, prune }: ApplyRosterRequest, roster: Roster): string | undefined {
  const { members = [], policy = {} } = declared ?? {};
  for (const { name, address, zone, role, hold, neverLead } of members) {
    const member = memberOf(roster, name);
    const voter = role === Role.UNSPECIFIED ? undefined : role === Role.VOTER;
    const wanted = { name, address: address || undefined, zone, voter, held: hold, neverLead };
    for (const [field, value] of Object.entries(wanted)) {
      if (value !== undefined && member?.[field] !== value) return `the ${field} of ${name}`;
    }
  }
  if (prune && roster.members.length > members.length) return "a member that is not declared";
  const differs = ([field, value]) => value !== undefined && show(roster.policy?.[field] || 0) !== show(value || 0);
  return Object.entries(policy).find(differs)?.[0];
}

/** An entry's time on the cluster's clock, and its audit record's trace. */
interface Stamp {
  readonly clockMs: number;
  readonly traceId: string | undefined;
}

/** What must hold of the committed steps of applies, and of whatever comes between them. */
export class ApplyRules {
  /** The apply that has taken a step, and not yet its last. */
  underWay: { readonly request: ApplyRosterRequest; readonly first: Stamp } | undefined;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  check(before: Roster, change: Change, sent: Sent | undefined, stamp: Stamp): void {
    const after = change.roster ?? before;
    const about = () => show({ sent, detail: change.detail, before: before.members, after: after.members });
    if (sent?.kind === "apply") this.#step(before, change, sent.request, stamp, about);
    else if (change.command === "apply") {
      const lastedMs = stamp.clockMs - (this.underWay?.first ?? stamp).clockMs;
      must(lastedMs >= lapseMs - 1, "an apply's claim lasts its time", about);
      this.#world.reached("an abandoned apply lapsed");
      this.underWay = undefined;
    } else if (this.underWay && votersOf(before).join() !== votersOf(after).join()) {
      must(change.origin?.actor !== "system:autopilot", "automation leaves the voters alone during an apply", about);
      this.#world.reached("a command changed the voters during an apply");
    }
  }

  #step(before: Roster, change: Change, request: ApplyRosterRequest, stamp: Stamp, about: () => string): void {
    const after = change.roster ?? before;
    const earlier = this.underWay;
    must(!earlier || askedIn(earlier.request) === askedIn(request), "two applies never interleave", about);
    must(!earlier || earlier.first.traceId === stamp.traceId, "an apply is audited under one trace", about);
    if (earlier && earlier.request.idempotencyKey !== request.idempotencyKey)
      this.#world.reached("an interrupted apply was resumed");
    this.underWay = change.partial ? (earlier ?? { request, first: stamp }) : undefined;

    for (const old of before.members) {
      const declared = request.roster?.members.find(({ name }) => name === old.name);
      const now = memberOf(after, old.name);
      const kept = declared
        ? now?.disk === old.disk &&
          (declared.zone !== undefined || now.zone === old.zone) &&
          (declared.neverLead !== undefined || now.neverLead === old.neverLead)
        : request.prune || show(now) === show(old);
      must(kept, "an apply keeps what its file omits", about);
    }
    if (change.partial) return;
    const departure = departureFrom(request, after);
    must(!departure, "an apply ends at the declared roster", () => `${departure}: ${about()}`);
    const leaving = votersOf(before).filter((name) => !votersOf(after).includes(name));
    if (leaving.length > 1) this.#world.reached("an apply took several votes in one step");
  }
}
