import type { AwaitAssignment, Call, Observe } from "@quorate/api/internal/v1/control";
import type { WatchRequest } from "@quorate/api/v1/ownership";
import {
  answerQueries,
  assignmentChanged,
  assignmentOf,
  eventsAfter,
  getGroup,
  holdersOf,
  isRefusal,
  listGroups,
  listKeys,
  listLeases,
  listPresences,
  listRecords,
  refuse,
  storedReceipt,
} from "@quorate/state";
import { nothing, type Reply, refused, retry, withResults } from "./answers.ts";
import { bootstrap } from "./bootstrap.ts";
import type { Autopilot } from "./leader/autopilot.ts";
import type { Changes } from "./leader/changes.ts";
import { confirmLeadership } from "./leader/confirm.ts";
import type { Proposer } from "./leader/proposer.ts";
import type { Links } from "./peers/links.ts";
import type { Replica } from "./replica.ts";
import { tokenList } from "./token-list.ts";
import { awaitTurn, awaitTurns } from "./turns.ts";
import type { Observer } from "./view.ts";

export interface Parts {
  readonly autopilot: Autopilot;
  readonly replica: Replica;
  readonly observer: Observer;
  readonly proposer: Proposer;
  readonly changes: Changes;
  readonly links: Links;
}

/** Answers one call of an authority. */
export async function answerCall(parts: Parts, { kind, traceparent, timeoutMs }: Call): Promise<Reply> {
  const { replica, proposer } = parts;
  const deadline = replica.now() + timeoutMs;
  const read = async (stale: boolean, look: () => Reply): Promise<Reply> =>
    (stale ? replica.serving : await confirmLeadership(replica, deadline)) ? look() : retry;
  switch (kind.case) {
    case "write":
      return proposer.write(kind.value, traceparent, deadline);
    case "read":
      return read(kind.value.stale, () =>
        withResults(
          answerQueries(replica.state, kind.value.queries, replica.leads() ? proposer.clusterClock() : undefined),
        ),
      );
    case "listKeys":
      return read(kind.value.stale, () => ({ case: "keys", value: listKeys(replica.state, kind.value) }));
    case "listLeases":
      return read(kind.value.stale, () => ({ case: "leases", value: listLeases(replica.state, kind.value) }));
    case "listRecords":
      return read(kind.value.stale, () => ({ case: "records", value: listRecords(replica.state, kind.value) }));
    case "listGroups":
      return read(false, () => ({ case: "groups", value: listGroups(replica.state, kind.value) }));
    case "getGroup":
      return read(false, () => {
        const group = getGroup(replica.state, kind.value);
        return isRefusal(group) ? refused(group) : { case: "group", value: group };
      });
    case "awaitAssignment":
      return awaitAssignment(replica, kind.value, deadline);
    case "watch":
      return watch(replica, kind.value, deadline);
    case "awaitTurn":
      return awaitTurn(replica, kind.value, deadline);
    case "awaitTurns":
      return awaitTurns(replica, kind.value, deadline);
    case "listPresences":
      return read(false, () => ({ case: "presences", value: listPresences(replica.state, kind.value) }));
    case "tokens":
      return read(false, () => ({ case: "tokens", value: tokenList(replica, kind.value) }));
    case "observe":
      return observe(parts, kind.value, deadline);
    case "probe": {
      if (!replica.leads()) return retry;
      const profile = (await parts.links.hello(parts.links.to(kind.value)))?.profile;
      return profile ? { case: "profile", value: profile } : nothing;
    }
    case "propose":
      return parts.changes.propose(kind.value, traceparent, deadline);
    case "found":
      return bootstrap(replica, kind.value, traceparent, deadline);
    case undefined:
      return refused(refuse("INVALID_REQUEST", "the call is empty, or of a kind that this node does not know"));
  }
}

async function observe({ replica, observer, autopilot }: Parts, request: Observe, deadline: number): Promise<Reply> {
  const { awaitMember, awaitTransition, origin, rostersAfter, stale, lease, applying } = request;
  if (applying) autopilot.sawApply(origin?.fingerprint ?? "");
  if (!stale) {
    const { term } = replica;
    const { rosterIndex } = replica.state;
    const ready = (): boolean =>
      (!awaitTransition || !replica.inTransition) &&
      (!awaitMember || observer.isCaughtUp(awaitMember) || replica.state.rosterIndex !== rosterIndex);
    await replica.until(() => !replica.leads(term) || ready(), (replica.now() + deadline) / 2);
    // A command that meets a transition is refused or waits, and a round might stall with the transition.
    const meetsTransition = origin !== undefined && replica.current && replica.inTransition;
    if (!meetsTransition && !(await confirmLeadership(replica, deadline))) return retry;
  }
  const view = observer.view();
  view.stored = storedReceipt(replica.state, origin);
  if (lease) view.holders = holdersOf(replica.state, lease);
  if (!origin) view.shares = Object.values(replica.state.shares).map((share) => share.report());
  if (rostersAfter !== undefined)
    view.rosters = replica.state.rosters.slice().filter(({ version }) => version > rostersAfter);
  return { case: "view", value: view };
}

async function awaitAssignment(replica: Replica, asked: AwaitAssignment, deadline: number): Promise<Reply> {
  const { term } = replica;
  const over = (): boolean => !replica.leads(term) || (replica.current && assignmentChanged(replica.state, asked));
  if (asked.request?.wait && !(await replica.until(over, deadline))) return replica.current ? nothing : retry;
  // A change may come at the very end of the wait, and must still have time to be confirmed.
  if (!(await confirmLeadership(replica, Math.max(deadline, replica.now() + replica.settings.electionMs))))
    return retry;
  const assignment = assignmentOf(replica.state, asked);
  return isRefusal(assignment) ? refused(assignment) : { case: "assignment", value: assignment };
}

async function watch(replica: Replica, { prefix, afterRevision }: WatchRequest, deadline: number): Promise<Reply> {
  const { term } = replica;
  const known = afterRevision !== undefined && afterRevision <= replica.state.revision;
  if (!(known ? replica.leads() : await confirmLeadership(replica, deadline))) return retry;
  const after = afterRevision ?? replica.state.revision;
  if (after > replica.state.revision) {
    return refused(
      refuse("REVISION_COMPACTED", `there is no revision ${after}: list again, and watch from the list's revision`),
    );
  }
  let page = eventsAfter(replica.state, after, prefix);
  const moreToSay = (): boolean => {
    if (isRefusal(page) || page.events.length > 0) return true;
    if (page.revision === replica.state.revision) return !replica.leads(term);
    page = eventsAfter(replica.state, page.revision, prefix);
    return moreToSay();
  };
  if (afterRevision !== undefined) await replica.until(moreToSay, deadline);
  return isRefusal(page) ? refused(page) : { case: "events", value: page };
}
