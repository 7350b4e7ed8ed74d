import { type Cell, table } from "../shared/output.ts";
import type { CollectedSpan } from "./span-collector.ts";

const barWidth = 32;

/** Draws one trace, each span under its parent. A span whose parent is missing is drawn as a root. */
export function waterfall(spans: CollectedSpan[]): string[] {
  const ordered = spans.toSorted((a, b) => a.start - b.start);
  const origin = ordered[0]?.start ?? 0;
  const length = Math.max(...spans.map((span) => span.end)) - origin || 1;
  const column = (time: number): number => Math.min(Math.floor(((time - origin) / length) * barWidth), barWidth - 1);

  function rows(span: CollectedSpan, depth: number): Cell[][] {
    const [from, to] = [column(span.start), column(span.end)];
    const { term, index } = Object.fromEntries(
      Object.entries(span.attributes).map(([key, value]) => [key.split(".").at(-1), value]),
    );
    const row = [
      `${"  ".repeat(depth)}${span.name}`,
      span.service === "node" ? span.instance : span.service,
      index === undefined ? "" : `${term ?? "?"}/${index}`,
      (span.end - span.start).toFixed(1).padStart(6),
      "█"
        .repeat(Math.max(to - from, 0) + 1)
        .padStart(to + 1, "·")
        .padEnd(barWidth, "·"),
    ];
    const children = ordered.filter((child) => child.parentSpanId === span.spanId);
    return [row, ...children.flatMap((child) => rows(child, depth + 1))];
  }

  const known = new Set(spans.map((span) => span.spanId));
  const roots = ordered.filter((span) => !known.has(span.parentSpanId));
  return table(
    ["SPAN", "WHERE", "TERM/INDEX", "    MS", `0 to ${length.toFixed(0)} ms`],
    roots.flatMap((root) => rows(root, 0)),
  );
}
