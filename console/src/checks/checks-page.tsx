import type { Finding } from "@quorate/api/v1/findings";
import type { VNode } from "preact";
import { useSession } from "../session.ts";
import { type Pace, Panel, useLive } from "../shared/live.tsx";
import type { PageProps } from "../shared/page.ts";
import { type Column, Table } from "../shared/table.tsx";
import { Versions } from "./versions.tsx";

/** A diagnosis opens a new connection to every service, and takes up to 4 s. */
const pace: Pace = { everyMs: 10_000, timeoutMs: 6000 };

const columns: Column<Finding>[] = [
  {
    title: "Level",
    class: "figure",
    cell: ({ urgent }) => (
      <span>
        <i class={`dot ${urgent ? "bad" : "warn"}`} /> {urgent ? "Urgent" : "Warning"}
      </span>
    ),
  },
  { title: "Check", class: "figure", cell: ({ check }) => check },
  { title: "Finding", cell: ({ subject, message }) => (subject ? `${subject}: ${message}` : message) },
  { title: "Run next", cell: ({ command }) => <code class="whole">{command}</code> },
];

export function ChecksPage({ status }: PageProps): VNode {
  const { membership } = useSession();
  return (
    <>
      <section>
        <header class="heading">
          <h2>Findings</h2>
          <span class="quiet">
            What <code>quorate doctor</code> finds at this authority. See the{" "}
            <a href="docs/runbook.html" target="_blank" rel="noopener">
              runbook
            </a>
            .
          </span>
        </header>
        <Panel label="Findings" live={useLive("", (options) => membership.diagnose({}, options), pace)}>
          {({ findings }) => <Table label="Findings" columns={columns} items={findings} empty="Nothing was found." />}
        </Panel>
      </section>
      {status && <Versions status={status} />}
    </>
  );
}
