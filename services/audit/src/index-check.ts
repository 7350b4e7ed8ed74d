import type { Row } from "./row.ts";
import { schema } from "./schema.ts";
import type { Store } from "./store.ts";

// From the schema as shipped, since the database's own copy of it could have been edited too.
const indexes = [...schema.migrations.join().matchAll(/CREATE INDEX (\w+) ON records \((.+)\)/g)];

const lookups = indexes.map(([, index, columns = ""]) => {
  const same = [...columns.split(", "), "id"].map((column) => `entry.${column} = stored.${column}`);
  return `EXISTS (SELECT 1 FROM records AS entry INDEXED BY ${index} WHERE ${same.join(" AND ")})`;
});

const unindexed = `AS stored WHERE id IN (SELECT value FROM json_each(?)) AND NOT (${lookups.join(" AND ")})`;

/**
 * The IDs of those rows that some index lacks. Such a row is intact, and yet a search does not find it.
 * SQLite's own integrity check would find them too, but would hold up every other call until it is done.
 */
export function hiddenAmong(store: Store, rows: readonly Row[]): Set<bigint> {
  return new Set(store.rows(unindexed, `[${rows.map(({ id }) => id).join()}]`).map(({ id }) => id));
}
