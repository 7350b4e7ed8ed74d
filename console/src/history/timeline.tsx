import type { CallOptions } from "@connectrpc/connect";
import type { Record } from "@quorate/api/v1/audit";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSession } from "../session.ts";
import { type Pace, Panel, useLive } from "../shared/live.tsx";
import { formatTime } from "../shared/text.tsx";

const mostChanges = 40;

/** A search waits for the cluster, and then for the sink. */
export const auditPace: Pace = { everyMs: 2000, timeoutMs: 8000 };

/** A cluster that is not `upgraded` cannot search for changes of voters, so its newest thousand commits are read. */
export function Timeline({ upgraded }: { upgraded: boolean }): VNode {
  const { audit } = useSession();
  async function load(options: CallOptions): Promise<Record[]> {
    const filter = { result: "committed", votersChanged: upgraded };
    const { records } = await audit.listRecords(
      { filter, newestFirst: true, pageSize: upgraded ? mostChanges : 0 },
      options,
    );
    const ofVoters = records.filter(({ oldVoters, newVoters }) => oldVoters.join() !== newVoters.join());
    return ofVoters.slice(0, mostChanges).reverse();
  }
  return (
    <section>
      <header class="heading">
        <h2>Who voted when</h2>
        <span class="quiet">One column for each change of voters. Times are UTC.</span>
      </header>
      <Panel label="The timeline" live={useLive(String(upgraded), load, auditPace)}>
        {(changes) => <Chart changes={changes} />}
      </Panel>
    </section>
  );
}

/** One column for each change, and one row for each member. */
function Chart({ changes }: { changes: Record[] }): VNode {
  const frame = useRef<HTMLElement>(null);
  useLayoutEffect(() => frame.current?.scrollTo({ left: frame.current.scrollWidth }), [changes.length]);

  if (changes.length === 0) return <p class="panel empty">No change of voters is recorded.</p>;
  const names = [...new Set(changes.flatMap(({ newVoters }) => newVoters))];
  const votes = (name: string, position: number): boolean => changes[position]?.newVoters.includes(name) ?? false;
  return (
    <section class="panel scroll" ref={frame} tabindex={0} aria-label="Timeline">
      <table class="timeline" aria-label="Who voted when">
        <thead>
          <tr>
            <td />
            {changes.map(({ hash, command, target, time, lost }) => (
              <th key={hash} scope="col">
                {command} {target} {lost && <span class="tag">lost</span>}
                <small>{formatTime(time)}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {names.map((name) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {changes.map(({ hash }, position) => {
                if (!votes(name, position)) return <td key={hash} />;
                const ends = [!votes(name, position - 1) && "first", !votes(name, position + 1) && "last"];
                const former = !votes(name, changes.length - 1) && "former";
                return (
                  <td key={hash}>
                    <span class={["bar", ...ends, former].filter(Boolean).join(" ")} role="img" aria-label="voter" />
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
