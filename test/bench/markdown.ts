import { availableParallelism, cpus, release, totalmem, type } from "node:os";
import { figure, type Result, type Summary } from "./results.ts";
import { stolenPercent } from "./usage.ts";

export function machine(): string {
  const hardware = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const stolen = `${stolenPercent().toFixed(1)}% of CPU time stolen by the hypervisor`;
  return `${hardware}, ${type()} ${release()}, Node ${process.versions.node}; ${stolen}`;
}

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function withUnit(value: number, unit: string): string {
  return `${figure(value)}${/^\p{L}/u.test(unit) ? " " : ""}${unit}`;
}

function spread({ median, min, max, samples }: Summary, unit: string): string {
  return withUnit(median, unit) + (samples.length > 1 ? ` (${figure(min)} to ${figure(max)})` : "");
}

function cpu(summary: Summary | undefined): string {
  const us = summary?.cpuUs;
  if (us === undefined) return "";
  return us < 1000 ? withUnit(us, "µs") : withUnit(us / 1000, "ms");
}

function times(ratio: number): string {
  return ratio < 0.5 ? `1/${figure(1 / ratio)}` : `${figure(ratio)}x`;
}

function ratioOf({ ratio = Number.NaN, ratios }: Result): string {
  return times(ratio) + (ratios ? ` (${times(Math.min(...ratios))} to ${times(Math.max(...ratios))})` : "");
}

function verdict({ target, met, etcd, unit }: Result): string[] {
  if (!target) return ["report", ""];
  const limit = etcd ? times(target.value) : withUnit(target.value, unit);
  return [`${target.bound} ${limit}`, met ? "yes" : "**no**"];
}

export function toMarkdown(results: Result[]): string {
  const compared = results.flatMap((result) => {
    const { title, unit, quorate, etcd } = result;
    if (!etcd) return [];
    return [
      [title, spread(quorate, unit), spread(etcd, unit), ratioOf(result), ...verdict(result), cpu(quorate), cpu(etcd)],
    ];
  });
  const alone = results
    .filter(({ etcd }) => !etcd)
    .map((result) => [result.title, spread(result.quorate, result.unit), ...verdict(result), cpu(result.quorate)]);
  return [
    compared.length > 0 &&
      table(["Measure", "Quorate", "etcd", "Ratio", "Target", "Met", "Quorate CPU", "etcd CPU"], compared),
    alone.length > 0 && table(["Measure", "Quorate", "Target", "Met", "CPU"], alone),
  ]
    .filter(Boolean)
    .join("\n\n");
}
