import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { describeFailure, type Failure, FailureNotice } from "./failure.tsx";

export interface Page<Item> {
  readonly items: Item[];
  readonly nextPageToken: string;
}

export interface Column<Item> {
  readonly title: string;
  readonly class?: string;
  cell(item: Item): ComponentChildren;
}

interface Props<Item> {
  readonly label: string;
  readonly columns: readonly Column<Item>[];
  readonly empty: string;
  /** The table starts again from the first page whenever this function is another. */
  load(pageToken: string, signal: AbortSignal): Promise<Page<Item>>;
}

/** Shows one page at a time, so that the size of a listing does not matter. */
export function PagedTable<Item>({ label, columns, empty, load }: Props<Item>): VNode {
  const [place, setPlace] = useState({ load, tokens: [""] });
  const [page, setPage] = useState<Page<Item>>();
  const [failure, setFailure] = useState<Failure>();
  const tokens = place.load === load ? place.tokens : [""];
  const token = tokens.at(-1) ?? "";

  useEffect(() => {
    const leaving = new AbortController();
    load(token, leaving.signal).then(
      (loaded) => {
        setPage(loaded);
        setFailure(undefined);
      },
      (error: unknown) => leaving.signal.aborted || setFailure(describeFailure(error)),
    );
    return () => leaving.abort();
  }, [load, token]);

  if (failure) return <FailureNotice title={`${label} cannot be listed.`} failure={failure} />;
  if (!page) return <p class="panel empty">Loading…</p>;
  const next = page.nextPageToken;
  return (
    <>
      {page.items.length === 0 ? (
        <p class="panel empty">{empty}</p>
      ) : (
        <div class="panel scroll">
          <table class="rows" aria-label={label}>
            <thead>
              <tr>
                {columns.map(({ title }) => (
                  <th key={title} scope="col">
                    {title}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {page.items.map((item, position) => (
                <tr key={position}>
                  {columns.map((column) => (
                    <td key={column.title} class={column.class} data-title={column.title}>
                      {column.cell(item)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {(next || tokens.length > 1) && (
        <nav class="pager" aria-label={`Pages of ${label.toLowerCase()}`}>
          <button
            type="button"
            disabled={tokens.length === 1}
            onClick={() => setPlace({ load, tokens: tokens.slice(0, -1) })}
          >
            Previous
          </button>
          <span class="quiet">Page {tokens.length}</span>
          <button
            type="button"
            disabled={!next}
            onClick={() => next !== token && setPlace({ load, tokens: [...tokens, next] })}
          >
            Next
          </button>
        </nav>
      )}
    </>
  );
}
