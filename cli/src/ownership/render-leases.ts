import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import type { GetLeaseResponse, Lease } from "@quorate/api/v1/ownership";
import { type Cell, formatDuration, print, printTable, progress, table } from "../shared/index.ts";
import { showBriefly, showValue } from "./value-output.ts";

type Column = [title: string, cell: (lease: Lease) => Cell];

const time = (duration: Duration | undefined): string => (duration ? formatDuration(durationMs(duration)) : "");

const always: Column[] = [
  ["LEASE", ({ name }) => name],
  ["HOLDER", ({ holder }) => holder],
  ["EPOCH", ({ epoch }) => epoch],
  ["TTL", ({ ttl }) => time(ttl)],
];

/** They come after the released ones, and only if a lease has something to put in them. */
const whenUsed: Column[] = [
  ["REMAINING", ({ remaining }) => time(remaining)],
  ["LIMIT", ({ limit }) => limit || ""],
  ["REVOKED", ({ revoked }) => (revoked ? "yes" : "")],
  ["VALUE", ({ value }) => showBriefly(value)],
];

export function printLeases(leases: Lease[]): void {
  const columns = [...always, ...whenUsed.filter(([, cell]) => leases.some((lease) => cell(lease) !== ""))];
  printTable(
    columns.map(([title]) => title),
    leases.map((lease) => columns.map(([, cell]) => cell(lease))),
  );
}

export function printLeaseList(leases: Lease[]): void {
  printLeases(leases);
  if (!leases.some(({ limit }) => limit > 1)) return;
  progress("a semaphore's row is its oldest permit: `quorate lease get NAME` shows them all");
}

/** The lease or each of its permits, and below them what does not fit a row. */
export function printLeaseDetails({ lease, permits }: GetLeaseResponse): void {
  if (!lease) return;
  printLeases(permits.length > 0 ? permits : [{ ...lease, value: new Uint8Array() }]);
  const valueLabel = lease.limit ? `value at epoch ${lease.epoch}` : "value";
  const details = [
    ...(lease.limit ? [["permits", `${permits.length} of ${lease.limit} held`]] : []),
    ...(lease.value.length > 0 ? [[valueLabel, showValue(lease.value)]] : []),
    ...lease.waiters.map((holder, at) => [`waiter ${at + 1}`, holder]),
  ];
  if (details.length > 0) print("", ...table([], details));
}

/** For one line of a stream. */
export function describeHolding({ holder, epoch, revoked, value }: Lease): string[] {
  const parts = [holder, `epoch ${epoch}`];
  if (revoked) parts.push("revoked");
  if (value.length > 0) parts.push(`value ${showValue(value)}`);
  return parts;
}
