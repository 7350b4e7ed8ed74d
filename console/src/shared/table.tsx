import type { ComponentChildren, VNode } from "preact";

export interface Column<Item> {
  readonly title: string;
  readonly class?: string;
  cell(item: Item): ComponentChildren;
}

export interface TableProps<Item> {
  readonly label: string;
  readonly columns: readonly Column<Item>[];
  readonly empty: string;
  /** Keeps the focus, and an open value, with its row while others come and go. */
  readonly keyOf?: (item: Item) => string;
}

export function Table<Item>({
  label,
  columns,
  empty,
  keyOf,
  items,
}: TableProps<Item> & { items: readonly Item[] }): VNode {
  if (items.length === 0) return <p class="panel empty">{empty}</p>;
  return (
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
          {items.map((item, position) => (
            <tr key={keyOf?.(item) ?? position}>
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
  );
}
