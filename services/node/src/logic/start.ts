import { create } from "@bufbuild/protobuf";
import { IdentitySchema } from "@quorate/api/storage/v1/identity";
import { assembleNode, type Inspectable } from "./node.ts";
import { takeDisk } from "./own-disk.ts";
import type { Node, NodePorts, NodeSettings } from "./ports.ts";
import { readPeers, rebuild } from "./recovery/rebuild.ts";
import { Replica } from "./replica.ts";
import { loadState } from "./snapshots/store.ts";

export const defaultNodeSettings = {
  heartbeatMs: 100,
  electionMs: 1000,
  suspectMs: 3000,
  snapshotLogBytes: 16 << 20,
  snapshotChunkRows: 1000,
  replayBytes: 256 << 10,
  compareMs: 40_000,
} satisfies Partial<NodeSettings>;

/** Rejects, with one line for the operator, if the data directory cannot be used as it is. */
export async function startNode(settings: NodeSettings, ports: NodePorts): Promise<Node & Inspectable> {
  const { disk, peersFile, random, log } = ports;
  const { name, snapshotChunkRows } = settings;
  const peersText = await peersFile.read();
  if (peersText !== undefined) {
    await rebuild(ports, { name, peers: readPeers(peersText, peersFile.path, name), snapshotChunkRows });
    // Only now: a kill before the rename repeats the rebuild, which then finds its work done.
    await peersFile.retire();
  }

  const stored = await takeDisk(ports, name);
  const { durable, state, unusable } = await loadState(disk, stored, log);
  if (!stored.identity && durable.hardState.term > 0) {
    throw new Error("the data directory is damaged: it has a log and no identity. Empty it, and reseat this node");
  }
  const identity = stored.identity ?? create(IdentitySchema, { name, disk: random.id() });
  if (!stored.identity) await disk.commit({ identity });

  const replica = new Replica(settings, ports, identity, { durable, state });
  const usable = stored.snapshots.filter((snapshot) => !unusable.includes(snapshot));
  const node = assembleNode(replica, usable, unusable);
  // So that its first notice has its roster. A long log goes on replaying while the node serves.
  const replayed = (): boolean => !replica.serving || replica.applied >= durable.hardState.commit;
  await replica.until(replayed, replica.now() + settings.electionMs);
  return node;
}
