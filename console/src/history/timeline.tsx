import type { Record } from "@quorate/api/v1/audit";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSession } from "../session.ts";
import { formatTime } from "../shared/text.tsx";

const mostChanges = 40;

/** One column for each change of voters among the newest thousand commits, and one row for each member. */
export function Timeline({ rosterVersion }: { rosterVersion: bigint | undefined }): VNode | null {
  const { audit } = useSession();
  const [changes, setChanges] = useState<Record[]>([]);
  const frame = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const leaving = new AbortController();
    audit.listRecords({ filter: { result: "committed" }, newestFirst: true }, { signal: leaving.signal }).then(
      ({ records }) => {
        const ofVoters = records.filter(({ oldVoters, newVoters }) => oldVoters.join() !== newVoters.join());
        setChanges(ofVoters.slice(0, mostChanges).reverse());
      },
      // The table below makes the same call, and shows why it fails.
      () => {},
    );
    return () => leaving.abort();
  }, [audit, rosterVersion]);

  useLayoutEffect(() => frame.current?.scrollTo({ left: frame.current.scrollWidth }), [changes.length]);

  if (changes.length === 0) return null;
  const names = [...new Set(changes.flatMap(({ newVoters }) => newVoters))];
  const votes = (name: string, position: number): boolean => changes[position]?.newVoters.includes(name) ?? false;
  return (
    <section>
      <header class="heading">
        <h2>Who voted when</h2>
        <span class="quiet">One column for each change of voters. Times are UTC.</span>
      </header>
      <div class="panel scroll" ref={frame}>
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
      </div>
    </section>
  );
}
