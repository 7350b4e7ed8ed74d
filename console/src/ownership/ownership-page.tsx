import type { CallOptions } from "@connectrpc/connect";
import type { Ownership } from "@quorate/api/v1/ownership";
import type { DataRecord } from "@quorate/api/v1/records";
import type { VNode } from "preact";
import { useSession } from "../session.ts";
import { Filters, prefixField } from "../shared/filters.tsx";
import type { PageProps } from "../shared/page.ts";
import { type Page, PagedTable } from "../shared/paged-table.tsx";
import type { Column } from "../shared/table.tsx";
import { Value } from "../shared/value.tsx";
import { confirmedIfPossible } from "./confirmed.ts";
import { Leases } from "./leases.tsx";

const pageSize = 25;

const keyColumns: Column<Ownership>[] = [
  { title: "Key", class: "key", cell: ({ key }) => <bdi>{key}</bdi> },
  { title: "Home", cell: ({ home }) => home },
  { title: "Epoch", class: "figure", cell: ({ epoch }) => String(epoch) },
];

const recordColumns: Column<DataRecord>[] = [
  { title: "Record", class: "key", cell: ({ name }) => <bdi>{name}</bdi> },
  { title: "Value", class: "key", cell: ({ value }) => <Value bytes={value} /> },
  { title: "Version", class: "figure", cell: ({ version }) => String(version) },
];

export function OwnershipPage({ status, query }: PageProps): VNode {
  const { ownership } = useSession();
  const { prefix = "" } = query;

  const loadKeys = (pageToken: string, options: CallOptions): Promise<Page<Ownership>> =>
    confirmedIfPossible(options, async (stale, within) => {
      const page = await ownership.listKeys({ prefix, stale, pageSize, pageToken }, within);
      return { items: page.ownerships, nextPageToken: page.nextPageToken };
    });
  const loadRecords = (pageToken: string, options: CallOptions): Promise<Page<DataRecord>> =>
    confirmedIfPossible(options, async (stale, within) => {
      const page = await ownership.listRecords({ prefix, stale, pageSize, pageToken }, within);
      return { items: page.records, nextPageToken: page.nextPageToken };
    });

  return (
    <>
      <Filters fields={[prefixField]} query={query} />
      {status?.leasesPaused && (
        <p class="notice warn">
          No lease is granted for now, because a holder from before the recovery may still be running. To end the wait,
          run <code>quorate lease resume</code>.
        </p>
      )}
      <section>
        <h2 class="heading">Leases</h2>
        <Leases key={prefix} prefix={prefix} />
      </section>
      <div class="pair" key={prefix}>
        <section>
          <h2 class="heading">Keys</h2>
          <PagedTable label="Keys" columns={keyColumns} load={loadKeys} empty="No keys." />
        </section>
        {status?.clusterVersion !== 1 && (
          <section>
            <h2 class="heading">Records</h2>
            <PagedTable
              label="Records"
              columns={recordColumns}
              keyOf={({ name }) => name}
              load={loadRecords}
              empty="No records."
            />
          </section>
        )}
      </div>
    </>
  );
}
