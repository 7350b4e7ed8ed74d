import { type Duration, durationMs, type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { SessionContext } from "../session.ts";
import { inConsoleWords } from "./wording.ts";

export function count(amount: number | bigint, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString("en")} ${Number(amount) === 1 ? one : many}`;
}

/** In UTC, as the command line prints it: `2026-03-01 14:30:00`. */
export function formatTime(time: Timestamp | undefined): string {
  return time ? timestampDate(time).toISOString().slice(0, 19).replace("T", " ") : "";
}

export function secondsOf(duration: Duration | undefined): number {
  return duration ? durationMs(duration) / 1000 : 0;
}

export const mebibyte = 2 ** 20;

export function inMebibytes(bytes: bigint): string {
  return `${(Number(bytes) / mebibyte).toLocaleString("en", { maximumFractionDigits: 2 })} MiB`;
}

export function TraceLink({ traceId, short = false }: { traceId: string; short?: boolean }): VNode {
  const traceUrl = useContext(SessionContext)?.caller.traceUrl ?? "";
  if (!/^https?:\/\//i.test(traceUrl)) return <code class={short ? "clipped" : ""}>{traceId}</code>;
  const href = traceUrl.replaceAll("{traceId}", encodeURIComponent(traceId));
  return (
    <a href={href} target="_blank" rel="noreferrer" title={traceId}>
      <code>{short ? traceId.slice(0, 8) : traceId}</code>
    </a>
  );
}

/** A set of voters. Those that `others` lacks are marked as arriving or leaving. */
export function Voters({ names, others, mark }: { names: string[]; others: string[]; mark: "ins" | "del" }): VNode {
  const Mark = mark;
  return (
    <span class="names">
      {names.map((name) => (others.includes(name) ? <span key={name}>{name}</span> : <Mark key={name}>{name}</Mark>))}
    </span>
  );
}

export function Warnings({ lines, label }: { lines: readonly string[]; label: string }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <ul class="notice warn" aria-label={label}>
      {lines.map((line) => (
        <li key={line}>{inConsoleWords(line)}</li>
      ))}
    </ul>
  );
}

export function Facts({ facts }: { facts: Record<string, unknown> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd data-fact={name}>{String(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
