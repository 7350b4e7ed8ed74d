import type { Notice } from "@quorate/api/internal/v1/control";
import type { Finding } from "@quorate/api/v1/findings";
import type { Logger } from "@quorate/runtime/ports";
import { formatBytes, memberOf, noRoster } from "@quorate/state";
import { finding, shellWord } from "@quorate/state/findings";

const mebibyte = 2 ** 20;
/** For what `max_bytes` leaves out: events, retry results, audit records, the log and the node's own work. */
const otherBytes = 384 * mebibyte;

/** Where the way that this node was started does not fit the roster. */
export function examineSettings({ profile, roster = noRoster }: Notice, heapBytes: number): Finding[] {
  const member = memberOf(roster, profile?.identity?.name ?? "");
  const flags = [
    ["--zone", profile?.zone, member?.zone],
    ["--control-endpoint", profile?.controlEndpoint, member?.controlEndpoint],
  ];
  const idle = flags.flatMap(([flag, given, recorded]) => {
    // What the roster lacks, a join fills in.
    if (!given || !recorded || given === recorded) return [];
    const message = `${flag} ${given} has no effect, since the roster says ${recorded}: change the flag, or the roster`;
    return finding("settings", message, `quorate member update ${member?.name} ${flag} ${shellWord(given)}`);
  });
  return [...idle, ...examineHeap(roster.policy?.maxBytes, heapBytes)];
}

function examineHeap(maxBytes: bigint | undefined, heapBytes: number): Finding[] {
  // A node holds two states while it fetches a snapshot, or stores one of keys that have since been replaced.
  const needed = 2 * Number(maxBytes ?? 0) + otherBytes;
  if (maxBytes === undefined || heapBytes >= needed) return [];
  const cause = `a heap of ${formatBytes(heapBytes)} is too small for the policy's max_bytes of ${formatBytes(maxBytes)}`;
  const flag = `NODE_OPTIONS=--max-old-space-size=${Math.ceil(needed / mebibyte)}`;
  return [finding("limits", `${cause}: restart this node with ${flag}, or lower max_bytes`, `export ${flag}`)];
}

/** A listener that logs each such finding when it first appears. A node that is replaying old rosters is not judged. */
export function warnOfSettings(log: Logger, heapBytes: number): (notice: Notice) => void {
  let known: string[] = [];
  return (notice) => {
    if (notice.profile?.problem) return;
    const findings = examineSettings(notice, heapBytes);
    for (const { message, command } of findings) if (!known.includes(message)) log.warn({ command }, message);
    known = findings.map(({ message }) => message);
  };
}
