import { Buffer } from "node:buffer";
import { equals, fromBinary } from "@bufbuild/protobuf";
import { PageSchema } from "@quorate/api/storage/v1/snapshot";
import { addPage, emptyState, type State } from "@quorate/state";
import type { Build } from "../builds/build.ts";
import { currentBuild } from "../builds/current.ts";

/** Cheap enough to compare after every step. */
export function summaryOf(state: State, build: Build = currentBuild): string {
  const { epoch, revision, records, keys, grants, receipts, rosterIndex, clockMs, nextRoster } = state;
  const sizes = `${keys.size} ${grants.size} ${build.usageOf(state)} ${receipts.size} ${state.retiredDisks.size}`;
  return `${epoch} ${revision} ${records.length} ${sizes} ${rosterIndex} ${clockMs} ${nextRoster !== undefined}`;
}

export function bytesOf(state: State, build: Build = currentBuild): Buffer {
  return Buffer.concat([...build.toPages(state, 1000)]);
}

/** Two builds may cut their pages differently, and the released one keeps fields that it does not know. */
export function sameState(one: Buffer, other: Buffer): boolean {
  // Encoded pages, end to end, decode as one page that has all their rows.
  return one.equals(other) || equals(PageSchema, fromBinary(PageSchema, one), fromBinary(PageSchema, other));
}

/** The same state, in the form that today's code keeps it. */
export function copyOf(state: State, build: Build): State {
  const copy = emptyState();
  for (const page of build.toPages(state, 1000)) addPage(copy, page);
  return copy;
}
