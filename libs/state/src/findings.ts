import { timestampDate, timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Finding } from "@quorate/api/v1/findings";

export const checks = [
  "quorum",
  "members",
  "zones",
  "versions",
  "digests",
  "certificates",
  "clocks",
  "disk",
  "limits",
  "sink",
  "seeds",
  "tokens",
  "settings",
] as const;

export const expiryWarningMs = 30 * 24 * 3_600_000;

export function finding(check: (typeof checks)[number], message: string, command: string, urgent = false): Finding {
  return { $typeName: "quorate.v1.Finding", check, message, command, urgent, subject: "" };
}

export function about(subject: string, findings: readonly Finding[]): Finding[] {
  return findings.map((each) => ({ ...each, subject }));
}

/** A zone or a path may hold anything, and a command is pasted into a shell. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function describeExpiry(what: string, expiryMs: number, nowMs: number): string {
  const time = timestampDate(timestampFromMs(expiryMs)).toISOString().replace(/\.\d+/, "");
  return expiryMs > nowMs
    ? `${what} expires at ${time}`
    : `${what} expired at ${time}, and new connections that rest on it fail`;
}
