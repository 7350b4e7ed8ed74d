import { type Timestamp, timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { Record } from "@quorate/api/v1/audit";
import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { useSession } from "../session.ts";
import { type Field, Input, onSubmit, type Values } from "../shared/form.tsx";
import { type Column, PagedTable } from "../shared/paged-table.tsx";
import { formatTime, TraceLink, Voters } from "../shared/text.tsx";
import { Timeline } from "./timeline.tsx";

const tones = new Map(
  Object.entries({
    committed: "good",
    no_change: "none",
    refused: "warn",
    denied: "bad",
    dropped: "bad",
    gap: "bad",
    switched: "warn",
  }),
);

const filters: Field[] = [
  { name: "actor", label: "Actor" },
  { name: "command", label: "Command" },
  { name: "target", label: "Target" },
  {
    name: "result",
    label: "Result",
    options: [["", "any"], ...[...tones.keys()].map((name) => [name, name] as const)],
  },
  { name: "index", label: "Log index", pattern: "\\s*\\d{1,19}\\s*" },
  { name: "traceId", label: "Trace ID" },
  { name: "since", label: "From (UTC)", type: "datetime-local" },
  { name: "until", label: "Before (UTC)", type: "datetime-local" },
];

const columns: Column<Record>[] = [
  { title: "Time (UTC)", class: "figure", cell: ({ time }) => formatTime(time) },
  { title: "Actor", cell: ({ actor }) => <bdi>{actor}</bdi> },
  {
    title: "Command",
    cell: ({ command, target, detail }) => (
      <span>
        {command} <bdi>{target}</bdi>
        {detail && <small>{detail}</small>}
      </span>
    ),
  },
  {
    title: "Result",
    class: "figure",
    cell: ({ result, lost }) => (
      <span>
        <i class={`dot ${lost ? "none" : tones.get(result)}`} /> {result} {lost && <span class="tag">lost</span>}
      </span>
    ),
  },
  {
    title: "Voters",
    cell: ({ oldVoters, newVoters }) =>
      newVoters.length > 0 && (
        <span>
          <Voters names={newVoters} others={oldVoters} mark="ins" />{" "}
          <Voters names={oldVoters.filter((name) => !newVoters.includes(name))} others={[]} mark="del" />
        </span>
      ),
  },
  { title: "Term / index", class: "figure", cell: ({ term, index }) => index > 0n && `${term} / ${index}` },
  { title: "Trace", class: "figure", cell: ({ traceId }) => traceId && <TraceLink traceId={traceId} short /> },
];

function timeOf(text: string | undefined): Timestamp | undefined {
  const date = new Date(`${text}Z`);
  return text && !Number.isNaN(date.getTime()) ? timestampFromDate(date) : undefined;
}

export function HistoryPage({ rosterVersion }: { rosterVersion: bigint | undefined }): VNode {
  const { audit } = useSession();
  const [values, setValues] = useState<Values>({});
  const load = useCallback(
    async (pageToken: string, signal: AbortSignal) => {
      const { index, since, until, target, ...text } = values;
      const filter = {
        ...text,
        target: target?.toLowerCase(),
        index: index ? BigInt(index) : undefined,
        since: timeOf(since),
        until: timeOf(until),
      };
      const page = await audit.listRecords({ filter, pageToken, pageSize: 50, newestFirst: true }, { signal });
      return { items: page.records, nextPageToken: page.nextPageToken };
    },
    [audit, values, rosterVersion],
  );
  return (
    <div class="stack">
      <h1 class="unseen">History</h1>
      <Timeline rosterVersion={rosterVersion} />
      <section>
        <header class="heading">
          <h2>Audit records</h2>
          <span class="quiet">Newest first.</span>
        </header>
        <form class="filters" aria-label="Filters" onSubmit={onSubmit(setValues)} onReset={() => setValues({})}>
          {filters.map((field) => (
            <Input key={field.name} field={field} />
          ))}
          <div class="buttons">
            <button type="submit">Search</button>
            <button class="plain" type="reset">
              Clear
            </button>
          </div>
        </form>
        <PagedTable label="Audit records" columns={columns} load={load} empty="No record matches." />
      </section>
    </div>
  );
}
