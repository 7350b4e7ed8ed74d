import type { View } from "@quorate/api/internal/v1/control";
import type { Roster } from "@quorate/api/storage/v1/log";
import { memberOf } from "@quorate/state";
import { reluctance, reluctanceOf, successorsOf, warnOfPreferredZone } from "../leadership.ts";
import { isHealthy, progressOf } from "../tolerance.ts";
import { act, blocked, type Intent, wait } from "./intent.ts";

/** A leader that must not lead makes way at once. One that is only outside the preferred zone waits for a steady voter. */
export function moveLeadership(view: View, roster: Roster, steadyMs: number): Intent | undefined {
  const { leader } = view;
  const own = reluctanceOf(roster, memberOf(roster, leader));
  const urgent = own > reluctance.outsideZone;
  if (own === reluctance.none || (!urgent && roster.application)) return undefined;
  const fitter = successorsOf(view, roster).filter((member) => reluctanceOf(roster, member) < own);
  const successor = fitter.find(({ name }) =>
    urgent ? isHealthy(view, name) : progressOf(view, name).steadyMs >= steadyMs,
  )?.name;
  const why = urgent
    ? own === reluctance.neverLead
      ? "which never leads"
      : "which is in maintenance"
    : "to the preferred zone";
  if (successor) {
    return act(
      "transfer",
      successor,
      { successor, detail: `from ${leader}, ${why}` },
      `moving leadership to ${successor}`,
    );
  }
  if (urgent) {
    const until = fitter.length > 0 ? "has caught up" : "is out of maintenance";
    return wait(`${leader}, ${why}, serves until a voter that may lead ${until}`);
  }
  const [pointless] = warnOfPreferredZone(
    roster.policy,
    roster.members.filter(({ voter }) => voter),
  );
  return pointless ? blocked(pointless) : wait("leadership waits for a steadily healthy voter in the preferred zone");
}
