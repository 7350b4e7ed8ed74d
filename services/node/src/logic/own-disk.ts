import type { World } from "@quorate/runtime/ports";
import type { Disk, Stored } from "@quorate/storage/disk";

export interface DiskPorts extends Pick<World, "random" | "log"> {
  readonly disk: Disk;
}

export function checkOwner({ identity }: Stored, name: string): void {
  if (!identity || identity.name === name) return;
  throw new Error(`the data directory belongs to ${identity.name}, not ${name}: use that name, or another directory`);
}

/**
 * Loads a node's disk in order to write to it. One that has lost what it may have acknowledged first takes a new ID,
 * so it counts as a wiped one does. What is left on it stays, for a recovery.
 */
export async function takeDisk({ disk, random, log }: DiskPorts, name: string): Promise<Stored> {
  const stored = await disk.load();
  checkOwner(stored, name);
  if (!stored.lostData) return stored;
  log.error({}, `the data directory has lost writes that it had synced: ${reseatAdvice(name)}`);
  if (!stored.identity) return stored;
  const { recovery } = stored.identity;
  const identity = { ...stored.identity, disk: random.id(), recovery: recovery && { ...recovery, outdone: true } };
  await disk.commit({ identity });
  return { ...stored, identity, lostData: false };
}

export function reseatAdvice(name: string): string {
  return `run \`quorate member reseat ${name}\`, or \`quorate recover\` if the other voters can never be a quorum`;
}
