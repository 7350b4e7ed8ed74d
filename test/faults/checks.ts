import type { Record } from "@quorate/api/v1/audit";
import { Outcome } from "@quorate/api/v1/membership";
import type { Ownership } from "@quorate/api/v1/ownership";
import type { Order } from "./administrator.ts";
import type { Expectation } from "./writers.ts";

/** `records` are those of the Raft log, oldest first. */
export function* checkHistory(records: Record[], voters: string[]): Generator<string> {
  for (const [index, record] of records.entries()) {
    const previous = records[index - 1];
    const due = (previous?.sequence ?? 0n) + 1n;
    if (record.sequence !== due) yield `audit record ${record.sequence} stands where ${due} belongs`;
    if (!previous) continue;
    if (record.index <= previous.index) yield `audit record ${record.sequence} repeats or precedes a log index`;
    if (`${record.oldVoters}` !== `${previous.newVoters}`) {
      yield `the voters changed with no record before audit record ${record.sequence}`;
    }
  }
  const last = records.at(-1)?.newVoters;
  if (`${last}` !== `${voters}`) yield `the history ends with the voters ${last}, and the cluster has ${voters}`;
}

/** A replacement or a reseat leaves a record for each step, and its earlier steps stand whatever the answer. */
function isLastStep({ command, detail, result }: Record): boolean {
  if (result === "no_change") return true;
  if (command === "replace") return detail.startsWith("swapped");
  return command !== "reseat" || detail === "made a voter again";
}

export function* checkOrders(orders: Order[], records: Record[]): Generator<string> {
  for (const { command, traceId, answer, receipt } of orders) {
    const own = records.filter((record) => record.traceId === traceId);
    const last = own.filter(isLastStep);
    const order = `${command} ${traceId}`;
    if (last.length > 1) yield `${order} took effect ${last.length} times`;
    if (answer === "refused" && last.length > 0) yield `${order} was reported as not committed, and is in the history`;
    if (answer !== "acknowledged") continue;
    const result = receipt?.outcome === Outcome.COMMITTED ? "committed" : "no_change";
    const promised = [command, result, receipt?.term, receipt?.index, receipt?.oldVoters, receipt?.newVoters].join(" ");
    const found = own.map((r) => [r.command, r.result, r.term, r.index, r.oldVoters, r.newVoters].join(" "));
    if (!found.includes(promised)) yield `${order} was acknowledged as "${promised}", which is not in the history`;
  }
}

export function* checkKeys(
  expected: Map<string, Expectation>,
  keys: Ownership[],
  members: string[],
): Generator<string> {
  const found = new Map(keys.map((ownership) => [ownership.key, ownership]));
  for (const [key, { exists, epoch }] of expected) {
    const ownership = found.get(key);
    if (!ownership && exists === "yes") yield `the acknowledged key ${key} is lost`;
    if (!ownership) continue;
    if (exists === "no") yield `the key ${key} was refused or forgotten, and exists`;
    if (ownership.epoch < epoch) yield `the key ${key} fell from epoch ${epoch} to ${ownership.epoch}`;
    if (!members.includes(ownership.home)) yield `the home of ${key}, ${ownership.home}, is no member`;
  }
}
