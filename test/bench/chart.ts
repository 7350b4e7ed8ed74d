import { withUnit } from "./markdown.ts";
import type { Result, Summary } from "./results.ts";

const width = 820;
const barsAt = 330;
const barSpan = 380;
const rowHeight = 44;
const top = 52;
const colours = { quorate: "#1f6feb", etcd: "#9aa4af" };

/** A pair of bars for each measure, on that measure's own linear scale. Whiskers span the rounds. */
export function toChart(results: Result[]): string {
  const compared = results.flatMap(({ etcd, ...rest }) => (etcd ? { ...rest, etcd } : []));
  const rows = compared.map(({ title, unit, quorate, etcd }, index) => {
    const y = top + index * rowHeight;
    const x = (value: number): number => Math.round(barsAt + (barSpan * value) / Math.max(quorate.max, etcd.max));
    const bar = ({ median, min, max }: Summary, at: number, fill: string): string =>
      `<rect x="${barsAt}" y="${at}" width="${Math.max(1, x(median) - barsAt)}" height="14" fill="${fill}"/>` +
      `<path d="M${x(min)} ${at + 7}H${x(max)}" stroke="#1f2328"/>` +
      `<text x="${x(max) + 8}" y="${at + 11}">${withUnit(median, unit)}</text>`;
    return [
      `<text x="16" y="${y + 12}" font-size="13">${title}</text>`,
      `<text x="16" y="${y + 27}" fill="#59636e">${unit === "/s" ? "longer" : "shorter"} is better</text>`,
      bar(quorate, y, colours.quorate),
      bar(etcd, y + 16, colours.etcd),
    ].join("");
  });
  const key = (name: string, x: number, fill: string): string =>
    `<rect x="${x}" y="18" width="14" height="14" fill="${fill}"/><text x="${x + 20}" y="30" font-size="13">${name}</text>`;
  const height = top + rows.length * rowHeight + 4;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="sans-serif" font-size="11" fill="#1f2328">`,
    "<title>Quorate against etcd: medians, with the range over all rounds</title>",
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    key("Quorate", barsAt, colours.quorate) + key("etcd", barsAt + 100, colours.etcd),
    ...rows,
    "</svg>\n",
  ].join("\n");
}
