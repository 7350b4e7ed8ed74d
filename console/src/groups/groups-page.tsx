import type { CallOptions } from "@connectrpc/connect";
import type { Group } from "@quorate/api/v1/groups";
import type { VNode } from "preact";
import { useSession } from "../session.ts";
import { Filters, prefixField } from "../shared/filters.tsx";
import { type PageProps, withQuery } from "../shared/page.ts";
import { type Page, PagedTable } from "../shared/paged-table.tsx";
import type { Column } from "../shared/table.tsx";
import { GroupView } from "./group-view.tsx";

const columns: Column<Group>[] = [
  {
    title: "Group",
    class: "key",
    cell: ({ name }) => (
      <a href={withQuery({ group: name })}>
        <bdi>{name}</bdi>
      </a>
    ),
  },
  { title: "Partitions", class: "figure", cell: ({ partitions }) => partitions.toLocaleString("en") },
  {
    title: "With no owner",
    class: "figure",
    cell: ({ partitions, owned }) => (partitions - owned).toLocaleString("en"),
  },
  { title: "Workers", class: "figure", cell: ({ workers }) => workers.toLocaleString("en") },
];

export function GroupsPage({ query }: PageProps): VNode {
  const { ownership } = useSession();
  const { group, prefix = "" } = query;
  if (group) return <GroupView name={group} />;

  async function load(pageToken: string, options: CallOptions): Promise<Page<Group>> {
    const page = await ownership.listGroups({ prefix, pageSize: 25, pageToken }, options);
    return { items: page.groups, nextPageToken: page.nextPageToken };
  }
  return (
    <>
      <Filters fields={[prefixField]} query={query} />
      <section>
        <h2 class="heading">Groups</h2>
        <PagedTable
          key={prefix}
          label="Groups"
          columns={columns}
          keyOf={({ name }) => name}
          load={load}
          empty="No groups."
        />
      </section>
    </>
  );
}
