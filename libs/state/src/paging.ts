import { limits } from "./limits.ts";
import type { SortedMap } from "./sorted-map.ts";

interface PageRequest {
  readonly prefix: string;
  readonly pageSize: number;
  readonly pageToken: string;
}

/** The rows that fit in a page, and the first that does not. A size of 0 is the greatest. */
export function takePage<Row>(
  all: Iterable<Row>,
  size: number,
  valueBytes: (row: Row) => number,
): { rows: Row[]; next?: Row } {
  const most = Math.min(size || limits.pageRows, limits.pageRows);
  const rows: Row[] = [];
  let bytes = 0;
  for (const row of all) {
    if (rows.length === most || bytes >= limits.pageValueBytes) return { rows, next: row };
    rows.push(row);
    bytes += valueBytes(row);
  }
  return { rows };
}

/** A page token is the first name of the next page. */
export function pageOf<Row>(
  map: SortedMap<Row>,
  { prefix, pageSize, pageToken }: PageRequest,
  valueBytes: (row: Row) => number = () => 0,
): { rows: Row[]; nextPageToken: string } {
  function* entries(): Generator<[string, Row]> {
    for (const entry of map.from(pageToken > prefix ? pageToken : prefix)) {
      if (!entry[0].startsWith(prefix)) return;
      yield entry;
    }
  }
  const { rows, next } = takePage(entries(), pageSize, ([, row]) => valueBytes(row));
  return { rows: rows.map(([, row]) => row), nextPageToken: next?.[0] ?? "" };
}
