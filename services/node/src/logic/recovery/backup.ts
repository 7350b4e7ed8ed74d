import { create } from "@bufbuild/protobuf";
import { sizeDelimitedDecodeStream, sizeDelimitedEncode } from "@bufbuild/protobuf/wire";
import { IdentitySchema } from "@quorate/api/storage/v1/identity";
import { type BackupFrame, BackupFrameSchema, type Snapshot } from "@quorate/api/storage/v1/snapshot";
import { clockGeneration, epochPast, type State } from "@quorate/state";
import { confirmLeadership } from "../leader/confirm.ts";
import { checkOwner, type DiskPorts } from "../own-disk.ts";
import type { Replica } from "../replica.ts";
import { baseOf, Checksum, checkFormat, freezeState, SnapshotReader } from "../snapshots/format.ts";
import { type RecoveryOrder, waiting } from "./rebuild.ts";

/** The state as of now, encoded a chunk at a time while the node goes on. */
export async function backup(replica: Replica): Promise<AsyncIterable<Uint8Array> | undefined> {
  const { settings, ports } = replica;
  if (!(await confirmLeadership(replica, replica.now() + 2 * settings.electionMs))) return undefined;
  const { identity } = replica;
  const base = { ...replica.raft.log.baseAt(replica.applied), configuration: undefined };
  const { format, chunks } = freezeState(replica.state, settings.snapshotChunkRows);
  const frame = (kind: BackupFrame["kind"]): Uint8Array =>
    sizeDelimitedEncode(BackupFrameSchema, create(BackupFrameSchema, { kind }));
  return (async function* frames(): AsyncGenerator<Uint8Array> {
    const checksum = new Checksum();
    yield frame({ case: "format", value: format });
    for (const chunk of chunks) {
      checksum.add(chunk);
      yield frame({ case: "chunk", value: chunk });
      await new Promise<void>((resolve) => ports.clock.soon(resolve));
    }
    yield frame({ case: "snapshot", value: checksum.describe(format, { id: "", identity, base }) });
  })();
}

export interface Backup {
  readonly snapshot: Snapshot;
  readonly state: State;
}

/** Reads a backup file to its end. Throws unless it is whole. */
export async function readBackup(
  bytes: AsyncIterable<Uint8Array>,
  path: string,
  onChunk?: (data: Uint8Array, number: number) => Promise<void>,
): Promise<Backup> {
  const reader = new SnapshotReader();
  const frames = sizeDelimitedDecodeStream(BackupFrameSchema, bytes)[Symbol.asyncIterator]();
  const next = (): Promise<BackupFrame["kind"] | undefined> =>
    frames.next().then(
      (frame) => (frame.done ? undefined : frame.value.kind),
      () => undefined,
    );
  let frame = await next();
  if (frame?.case !== "format") throw new Error(`${path} is not a Quorate backup`);
  checkFormat(path, frame.value);
  for (frame = await next(); frame?.case === "chunk"; frame = await next()) {
    await onChunk?.(frame.value, reader.chunks);
    reader.add(frame.value);
  }
  const state = frame?.case === "snapshot" ? reader.finish(frame.value) : undefined;
  if (frame?.case !== "snapshot" || !state)
    throw new Error(`${path} is damaged or cut short: its checksum does not match`);
  return { snapshot: frame.value, state };
}

/** Leaves an empty disk as a rebuilt node's, holding the backup's state. */
export async function restoreBackup(
  { disk, random }: DiskPorts,
  order: RecoveryOrder & { readonly bytes: AsyncIterable<Uint8Array>; readonly path: string; readonly wallMs: number },
): Promise<Backup> {
  const stored = await disk.load();
  checkOwner(stored, order.name);
  if (stored.identity?.clusterId) {
    const known = stored.identity.supersededBy || stored.identity.generation;
    // A needless --min-epoch puts the generation ahead of the clock, and so above that of the next restore.
    const flag = clockGeneration(order.wallMs) > known ? "" : `, with --min-epoch ${epochPast(known)}`;
    throw new Error(`the data directory is not empty: restore into a new one${flag}`);
  }
  const snapshotId = random.id();
  const read = await readBackup(order.bytes, order.path, (data, number) =>
    disk.commit({ chunk: { snapshotId, number, data } }),
  );
  const { snapshot, state } = read;
  const last = baseOf(snapshot);
  const origin = create(IdentitySchema, { clusterId: snapshot.clusterId, generation: snapshot.generation });
  await disk.commit({
    identity: waiting(origin, order, { state, last, uncommitted: 0, voterSets: [], disk: random.id() }),
    addSnapshot: { ...snapshot, id: snapshotId },
    hardState: { term: last.term, vote: "", commit: last.index },
  });
  return read;
}
