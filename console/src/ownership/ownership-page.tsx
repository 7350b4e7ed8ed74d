import type { Lease, Ownership } from "@quorate/api/v1/ownership";
import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { useSession } from "../session.ts";
import { Input } from "../shared/form.tsx";
import { type Column, PagedTable } from "../shared/paged-table.tsx";
import { secondsOf } from "../shared/text.tsx";

const pageSize = 25;

const keyColumns: Column<Ownership>[] = [
  { title: "Key", class: "key", cell: ({ key }) => <bdi>{key}</bdi> },
  { title: "Home", cell: ({ home }) => home },
  { title: "Epoch", class: "figure", cell: ({ epoch }) => String(epoch) },
];

const leaseColumns: Column<Lease>[] = [
  { title: "Lease", class: "key", cell: ({ name }) => <bdi>{name}</bdi> },
  { title: "Holder", cell: ({ holder }) => <bdi>{holder}</bdi> },
  { title: "Epoch", class: "figure", cell: ({ epoch }) => String(epoch) },
  { title: "Granted for", class: "figure", cell: ({ ttl }) => `${secondsOf(ttl)} s` },
];

export function OwnershipPage({ leasesPaused, stale }: { leasesPaused: boolean; stale: boolean }): VNode {
  const { ownership, caller } = useSession();
  // An object, so that asking for the same prefix again reads it again.
  const [query, setQuery] = useState({ prefix: caller.prefix });

  const loadKeys = useCallback(
    async (pageToken: string, signal: AbortSignal) => {
      const page = await ownership.listKeys({ ...query, stale, pageSize, pageToken }, { signal });
      return { items: page.ownerships, nextPageToken: page.nextPageToken };
    },
    [ownership, query, stale],
  );
  const loadLeases = useCallback(
    async (pageToken: string, signal: AbortSignal) => {
      const page = await ownership.listLeases({ ...query, stale, pageSize, pageToken }, { signal });
      return { items: page.leases, nextPageToken: page.nextPageToken };
    },
    [ownership, query, stale],
  );

  // Not trimmed, since a key may hold spaces.
  function search(event: Event): void {
    event.preventDefault();
    setQuery({ prefix: String(new FormData(event.currentTarget as HTMLFormElement).get("prefix")) });
  }

  return (
    <div class="stack">
      <h1 class="unseen">Ownership</h1>
      <form class="filters prefix" onSubmit={search}>
        <Input
          field={{ name: "prefix", label: "Prefix", initial: caller.prefix, placeholder: "Every key and lease" }}
        />
        <button type="submit">Show</button>
      </form>
      {stale && <p class="notice warn">No quorum confirms these lists. They are what one node last knew.</p>}
      {leasesPaused && (
        <p class="notice warn">
          No lease is granted for now, because a holder from before the recovery may still be running. To end the wait,
          run <code>quorate lease resume</code>.
        </p>
      )}
      <div class="pair">
        <section>
          <h2 class="heading">Keys</h2>
          <PagedTable label="Keys" columns={keyColumns} load={loadKeys} empty="No keys." />
        </section>
        <section>
          <h2 class="heading">Leases</h2>
          <PagedTable label="Leases" columns={leaseColumns} load={loadLeases} empty="No leases." />
        </section>
      </div>
    </div>
  );
}
