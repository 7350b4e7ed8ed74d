import { create } from "@bufbuild/protobuf";
import { type Identity, IdentitySchema, type Peer, RecoverySchema } from "@quorate/api/storage/v1/identity";
import { InvalidInput, parsePeers, peersDigest } from "@quorate/policy";
import type { Position } from "@quorate/raft";
import type { State } from "@quorate/state";
import { checkOwner, type DiskPorts, takeDisk } from "../own-disk.ts";
import { freezeState } from "../snapshots/format.ts";
import { storeChunks } from "../snapshots/store.ts";
import { countEntries, type Survey, survey } from "./survey.ts";

export interface RecoveryOrder {
  readonly name: string;
  readonly peers: Peer[];
  readonly minEpoch?: bigint | undefined;
}

export interface Rebuilt {
  readonly survey: Survey;
  /** Where the database was copied to. Absent for a dry run, a blank node and one already rebuilt. */
  readonly copy: string | undefined;
}

export function readPeers(text: string, path: string, name: string): Peer[] {
  const peers = parsePeers(text, path);
  if (peers.some((peer) => peer.name === name)) return peers;
  const listed = peers.map((peer) => peer.name).join(", ");
  throw new InvalidInput(`${path} lists ${listed}, but this node is ${name}: a node must be in its own peers file`);
}

/**
 * Turns a node's snapshot and log into one snapshot with no configuration, and marks the node as
 * waiting for the others in the file. One commit does it, so a kill leaves it undone or done.
 */
export async function rebuild(
  ports: DiskPorts,
  order: RecoveryOrder & { readonly snapshotChunkRows: number; readonly dryRun?: boolean },
): Promise<Rebuilt> {
  const { disk, random, log } = ports;
  if (order.dryRun) checkOwner(await disk.load(), order.name);
  else await takeDisk(ports, order.name);
  const surveyed = await survey(disk, log);
  const { stored, state, last, uncommitted } = surveyed;
  if (order.dryRun) return { survey: surveyed, copy: undefined };
  const identity = waiting(stored.identity, order, { ...surveyed, disk: random.id() });
  if (stored.identity?.recovery || identity.recovery?.blank) {
    await disk.commit({ identity });
    return { survey: surveyed, copy: undefined };
  }
  const copy = await disk.copyAside();
  log.info({ copy, keys: state.keys.size }, "copied the database aside; writing the rebuilt snapshot");
  const about = { id: random.id(), identity, base: { ...last, configuration: undefined } };
  await disk.commit({
    identity,
    addSnapshot: await storeChunks(disk, freezeState(state, order.snapshotChunkRows), about),
    dropSnapshots: stored.snapshots.map(({ id }) => id),
    compactThrough: Number.POSITIVE_INFINITY,
    hardState: { term: last.term, vote: "", commit: last.index },
  });
  log.warn(
    { lastIndex: last.index, uncommitted },
    `rebuilt from the peers file, replaying ${countEntries(uncommitted)} past the commit index: acknowledged changes that no listed node holds are lost, and changes never acknowledged may appear`,
  );
  return { survey: surveyed, copy };
}

interface Holdings {
  readonly state: State;
  readonly last: Position;
  readonly uncommitted: number;
  readonly voterSets: Survey["voterSets"];
  readonly disk: string;
}

/**
 * The identity of a rebuilt node. Its disk ID is new, so that only a generation founded after this
 * rebuild has a seat for it; one that is already waiting keeps its ID, which may have a seat by now.
 */
export function waiting(before: Identity | undefined, order: RecoveryOrder, holdings: Holdings): Identity {
  const { state, last, uncommitted, voterSets } = holdings;
  const { clusterId = "", generation = 0n, supersededBy = 0n, divergedAt, recovery } = before ?? {};
  const blank = state.roster.members.length === 0;
  const known = [
    order.minEpoch ?? 0n,
    recovery?.minEpoch ?? 0n,
    generation,
    supersededBy,
    state.epoch,
    state.revision,
    state.serial,
  ];
  return create(IdentitySchema, {
    name: order.name,
    disk: before?.recovery ? before.disk : holdings.disk,
    clusterId,
    generation,
    divergedAt,
    recovery: create(RecoverySchema, {
      peers: order.peers,
      digest: peersDigest(order.peers),
      blank,
      lastTerm: BigInt(last.term),
      lastIndex: BigInt(last.index),
      uncommitted: BigInt(uncommitted),
      minEpoch: known.reduce((a, b) => (a > b ? a : b)),
      formerDisk: recovery?.formerDisk ?? before?.disk,
      voterSets: recovery?.voterSets ?? voterSets.map((seats) => ({ disks: seats.map(({ disk }) => disk) })),
      outdone: recovery?.outdone || supersededBy > 0n || (order.minEpoch ?? 0n) > state.epoch,
    }),
  });
}
