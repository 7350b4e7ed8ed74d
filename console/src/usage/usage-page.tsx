import type { Share } from "@quorate/api/v1/roster";
import type { VNode } from "preact";
import type { PageProps } from "../shared/page.ts";
import { type Column, Table } from "../shared/table.tsx";
import { inMebibytes } from "../shared/text.tsx";

function ratio(used: bigint, limit: bigint): string {
  return `${used.toLocaleString("en")} of ${limit.toLocaleString("en")}`;
}

const columns: Column<Share>[] = [
  { title: "Share", cell: ({ name }) => name },
  {
    title: "In use",
    cell: ({ name, used, limit }) => (
      <span>
        <meter aria-label={name} value={Number(used) / Number(limit)} high={0.9} optimum={0} /> {ratio(used, limit)}
      </span>
    ),
  },
  {
    title: "Heaviest actors",
    cell: ({ actors }) =>
      actors.length > 0 && (
        <ul class="bare">
          {actors.map(({ actor, used, limit }) => (
            <li key={actor} class={10n * used >= 9n * limit ? "bad" : undefined}>
              <bdi>{actor}</bdi>: {ratio(used, limit)}
            </li>
          ))}
        </ul>
      ),
  },
];

export function UsagePage({ status }: PageProps): VNode | null {
  if (!status) return null;
  const { usedBytes, policy, shares } = status;
  return (
    <section>
      <header class="heading">
        <h2>Usage by actor</h2>
        <span class="quiet">
          In the cluster, and then at this authority.
          {policy?.maxBytes !== undefined &&
            ` Data takes ${inMebibytes(usedBytes)} of ${inMebibytes(policy.maxBytes)}.`}
        </span>
      </header>
      <Table label="Shares" columns={columns} items={shares} empty="Nothing is shared out." />
    </section>
  );
}
