import { Reason, type Refusal } from "@quorate/api/v1/errors";
import type { Group, Partition } from "@quorate/api/v1/groups";
import { type Event, EventKind, type Lease, type PresenceNews, type Result } from "@quorate/api/v1/ownership";
import type { DataRecord } from "@quorate/api/v1/records";

// The product's answers, in the one form in which they are compared with the model's.

/** Every value in a run is short ASCII text. The released build's messages have none. */
export const textOf = (bytes: Uint8Array | undefined) => (bytes?.length ? String.fromCharCode(...bytes) : "");

export const bytesOf = (text: string) => Uint8Array.from(text, (letter) => letter.charCodeAt(0));

/** What a command answered. It has no values. */
export function describeResult(result: Partial<Result>): string {
  return result.news ? `${describeOutcome(result)}, ${describeNews(result.news)}` : describeOutcome(result);
}

/** What a read found. */
export function describeFound(result: Partial<Result>): string {
  if (result.lease) return describeLease(result.lease);
  return result.record ? describeRecord(result.record) : describeOutcome(result);
}

export function describeLease({ holder, epoch, value, limit, revoked }: Lease): string {
  return `${holder}@${epoch}=${textOf(value)}${limit ? ` of ${limit}` : ""}${revoked ? " revoked" : ""}`;
}

export function describeRecord({ version, value }: DataRecord): string {
  return `v${version}=${textOf(value)}`;
}

export function describeGroup({ partitions, owned, workers }: Group): string {
  return `${owned} of ${partitions} with ${workers}`;
}

export function describePartition({ owner, epoch, giveUp, checkpoint }: Partition): string {
  return `${owner}@${epoch}, give up ${giveUp}, from ${checkpoint && textOf(checkpoint)}`;
}

/** Of an event on a lease or a record. */
export function describeEvent({ kind, lease, record }: Event): string {
  const name = EventKind[kind];
  if (record) return `${name} ${record.name} ${describeRecord(record)}`;
  const ends = ["RELEASED", "EXPIRED", "PERMIT_ENDED"].includes(name);
  return `${name} ${lease?.name} ${ends ? lease?.epoch : describeLease(lease as Lease)}`;
}

function describeOutcome({ ownership, lease, record, transaction, group, refusal, ticket }: Partial<Result>): string {
  if (refusal) return describeRefusal(refusal);
  if (ownership) return `${ownership.home}@${ownership.epoch}`;
  if (lease) return `${lease.holder}@${lease.epoch}`;
  if (record) return `v${record.version}`;
  if (transaction) return `[${transaction.results.map(describeOutcome)}]`;
  if (group) return `${group.partitions} partitions`;
  return ticket ? "in line" : "none";
}

function describeRefusal({ reason, condition, operation }: Refusal): string {
  const at = (what: string, position: number | undefined) => (position === undefined ? "" : ` at ${what} ${position}`);
  return `${Reason[reason]}${at("condition", condition)}${at("operation", operation)}`;
}

function describeNews({ presence, renewal, waiting, granted, lost, overdue }: PresenceNews): string {
  const late = overdue.map(({ claim, version }) => `, claim ${claim} is overdue to ${version}`).join("");
  return `${presence} at ${renewal}: ${waiting} waiting, granted [${granted}], lost [${lost.toSorted((a, b) => Number(a - b))}]${late}`;
}
