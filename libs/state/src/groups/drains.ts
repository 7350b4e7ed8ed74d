import type { StoredDrain } from "@quorate/api/storage/v1/snapshot";
import { drainBytes } from "../footprint.ts";
import { limits } from "../limits.ts";
import type { LiveGroup, State } from "../state.ts";

// A worker that is frozen or cut off loses its place before it hears of a drain. So its group keeps the drain for it.

/** The oldest makes way, since a worker with a name for one run never comes back to clear its own. */
export function keepDrain(state: State, group: LiveGroup, name: string, presence: bigint): void {
  dropDrain(state, group, name);
  const [oldest] = group.drains.keys();
  if (oldest !== undefined && group.drains.size >= limits.workersPerGroup) dropDrain(state, group, oldest);
  group.drains.set(name, presence);
  state.bytes.groups += drainBytes(name);
}

export function dropDrain(state: State, { drains }: LiveGroup, name: string): void {
  if (drains.delete(name)) state.bytes.groups -= drainBytes(name);
}

export function freezeDrains(state: State): StoredDrain[][] {
  return Array.from(state.groups.from(""), ([group, { drains }]) =>
    Array.from(drains, ([name, presence]) => ({ $typeName: "quorate.storage.v1.StoredDrain", group, name, presence })),
  );
}
