import { type Timestamp, timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { CallOptions } from "@connectrpc/connect";
import type { Record } from "@quorate/api/v1/audit";
import { InvalidInput } from "@quorate/policy/input";
import type { VNode } from "preact";
import { useSession } from "../session.ts";
import { Filters } from "../shared/filters.tsx";
import type { Field, Values } from "../shared/form.tsx";
import type { PageProps } from "../shared/page.ts";
import { type Page, PagedTable } from "../shared/paged-table.tsx";
import type { Column } from "../shared/table.tsx";
import { formatTime, TraceLink, Voters } from "../shared/text.tsx";
import { auditPace, Timeline } from "./timeline.tsx";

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
  { name: "subject", label: "Member, lease or token" },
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
  { title: "Actor", class: "name", cell: ({ actor }) => <bdi>{actor}</bdi> },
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

function checkFilter({ index, traceId }: Values): void {
  if (index && !/^\d{1,19}$/.test(index)) throw new InvalidInput("A log index is a whole number.");
  if (!traceId || /^[0-9a-f]{32}$/i.test(traceId)) return;
  throw new InvalidInput("A trace ID has 32 hex digits, and the table shows only the first 8. Copy the whole ID.");
}

export function HistoryPage({ status, query }: PageProps): VNode {
  const { audit } = useSession();
  // A cluster of version 1 searches by fewer fields.
  const upgraded = status?.clusterVersion !== 1;
  async function load(pageToken: string, options: CallOptions): Promise<Page<Record>> {
    checkFilter(query);
    const { actor, command, result, subject, index, traceId, since, until } = query;
    const filter = {
      actor,
      command: command?.toLowerCase(),
      result,
      ...(upgraded ? { subject } : { target: subject?.toLowerCase() }),
      index: index ? BigInt(index) : undefined,
      traceId: traceId?.toLowerCase(),
      since: timeOf(since),
      until: timeOf(until),
    };
    const page = await audit.listRecords({ filter, pageToken, pageSize: 50, newestFirst: true }, options);
    return { items: page.records, nextPageToken: page.nextPageToken, caveat: page.auditSink?.problem };
  }
  return (
    <>
      <Timeline upgraded={upgraded} />
      <section>
        <header class="heading">
          <h2>Audit records</h2>
          <span class="quiet">Newest first.</span>
        </header>
        <Filters fields={filters} query={query} />
        <PagedTable
          key={JSON.stringify([query, upgraded])}
          label="Audit records"
          columns={columns}
          load={load}
          pace={auditPace}
          empty="No record matches."
        />
      </section>
    </>
  );
}
