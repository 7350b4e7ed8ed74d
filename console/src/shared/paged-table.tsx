import type { CallOptions } from "@connectrpc/connect";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Pace, Panel, useLive } from "./live.tsx";
import { Table, type TableProps } from "./table.tsx";
import { Warnings } from "./text.tsx";

export interface Page<Item> {
  readonly items: Item[];
  readonly nextPageToken: string;
  /** Why the rows may be behind. */
  readonly caveat?: string | undefined;
}

interface Props<Item> extends TableProps<Item> {
  readonly pace?: Pace;
  load(pageToken: string, options: CallOptions): Promise<Page<Item>>;
}

/** Shows one page at a time, so that the size of a listing does not matter. Give it a `key` that changes with the filter. */
export function PagedTable<Item>({ load, pace, ...table }: Props<Item>): VNode {
  const [tokens, setTokens] = useState([""]);
  const token = tokens.at(-1) ?? "";
  const live = useLive(token, (options) => load(token, options), pace);
  const next = live.value?.nextPageToken;
  // Above the rows, where loading does not move it. A button that was disabled outright would lose the focus.
  const pager = (
    <nav class="pager" aria-label={`Pages of ${table.label.toLowerCase()}`}>
      <button type="button" aria-disabled={tokens.length === 1} onClick={() => token && setTokens(tokens.slice(0, -1))}>
        Previous
      </button>
      <span class="quiet">Page {tokens.length}</span>
      <button type="button" aria-disabled={!next} onClick={() => next && setTokens([...tokens, next])}>
        Next
      </button>
    </nav>
  );
  const [paged, setPaged] = useState(false);
  if (next && !paged) setPaged(true);
  return (
    <>
      {paged && pager}
      <Panel label={table.label} live={live}>
        {({ items, caveat }) => (
          <>
            <Warnings lines={caveat ? [caveat] : []} label={`About the ${table.label.toLowerCase()}`} />
            <Table {...table} items={items} />
          </>
        )}
      </Panel>
    </>
  );
}
