import type { CallOptions } from "@connectrpc/connect";
import type { Lease } from "@quorate/api/v1/ownership";
import type { VNode } from "preact";
import type { Change } from "../changes/change.ts";
import { ChangeButton } from "../changes/change-host.tsx";
import { useSession } from "../session.ts";
import { describeFailure } from "../shared/failure.tsx";
import { type Page, PagedTable } from "../shared/paged-table.tsx";
import type { Column } from "../shared/table.tsx";
import { count, secondsOf } from "../shared/text.tsx";
import { Value } from "../shared/value.tsx";
import { confirmedIfPossible } from "./confirmed.ts";

/** Each costs a call of its own. */
const pageSize = 10;
const waitersShown = 5;

const columns: Column<Lease>[] = [
  { title: "Lease", class: "key", cell: ({ name }) => <bdi>{name}</bdi> },
  {
    title: "Holder",
    cell: ({ holder, limit, revoked }) => (
      <span>
        <bdi>{holder}</bdi> {revoked && <span class="tag">revoked</span>}
        {limit > 0 && <small>one of up to {limit}</small>}
      </span>
    ),
  },
  { title: "Value", class: "key", cell: ({ value }) => <Value bytes={value} /> },
  { title: "Epoch", class: "figure", cell: ({ epoch }) => String(epoch) },
  {
    title: "Time left",
    class: "figure",
    cell: ({ remaining, ttl }) => `${remaining ? Math.ceil(secondsOf(remaining)) : "?"} of ${secondsOf(ttl)} s`,
  },
  {
    title: "Waiting",
    cell: ({ waiters }) =>
      waiters.length > 0 && (
        <span>
          <bdi>{waiters.slice(0, waitersShown).join(", ")}</bdi>
          {waiters.length > waitersShown && ` and ${count(waiters.length - waitersShown, "other")}`}
        </span>
      ),
  },
];

const actions: Column<Lease> = { title: "Action", cell: (lease) => <ChangeButton change={revoke(lease)} brief /> };

function revoke({ name, holder, epoch }: Lease): Change {
  return {
    verb: "Revoke",
    title: `Revoke ${name}`,
    about: `${holder}, at epoch ${epoch}, can no longer renew it and is told so. It passes on once its time has run out.`,
    fields: [{ name: "now", label: "End it at once, although the holder may still be working", type: "checkbox" }],
    besideRoster: true,
    send: ({ ownership }, { now }, terms) => ownership.revokeLease({ lease: name, epoch, now: Boolean(now), ...terms }),
    compare: ({ now }) => [["Lease", `held by ${holder}`, now ? "ended" : "running out"]],
  };
}

/** A lease may end between the listing and the call for its details. */
function unlessEnded(error: unknown): undefined {
  if (describeFailure(error).reason !== "UNKNOWN_KEY") throw error;
}

export function Leases({ prefix }: { prefix: string }): VNode {
  const { ownership, may } = useSession();

  async function read(pageToken: string, stale: boolean, options: CallOptions): Promise<Page<Lease>> {
    const { leases, nextPageToken } = await ownership.listLeases({ prefix, pageSize, pageToken, stale }, options);
    // Only GetLease tells the time left and who waits.
    const names = stale ? [] : [...new Set(leases.map(({ name }) => name))];
    const answers = await Promise.all(names.map((name) => ownership.getLease({ name }, options).catch(unlessEnded)));
    const detailed = new Map(
      answers
        .flatMap((answer) => (answer?.lease ? [...answer.permits, answer.lease] : []))
        .map((each) => [each.epoch, each]),
    );
    const items = leases.map((listed) => ({ ...(detailed.get(listed.epoch) ?? listed), value: listed.value }));
    return { items, nextPageToken };
  }

  return (
    <PagedTable
      label="Leases"
      columns={may("administration:write") ? [...columns, actions] : columns}
      keyOf={({ epoch }) => String(epoch)}
      load={(token, options) => confirmedIfPossible(options, (stale, within) => read(token, stale, within))}
      empty="No leases."
    />
  );
}
