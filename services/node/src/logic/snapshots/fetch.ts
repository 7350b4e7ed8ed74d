import { create } from "@bufbuild/protobuf";
import { type Chunk, FetchSchema } from "@quorate/api/internal/v1/peer";
import type { Snapshot } from "@quorate/api/storage/v1/snapshot";
import type { MemberId } from "@quorate/raft";
import type { State } from "@quorate/state";
import type { Links } from "../peers/links.ts";
import type { Body, Link } from "../ports.ts";
import type { Replica } from "../replica.ts";
import { checkFormat, SnapshotReader } from "./format.ts";

export interface Source {
  readonly from: MemberId;
  readonly index: number;
  /** Asked again for each chunk, so that a transfer outlives a connection. */
  link(): Link | undefined;
}

export interface Fetched {
  /** Its chunks are on this node's disk, but it has not been added. */
  readonly snapshot: Snapshot;
  readonly state: State;
}

/** The receiver asks for one chunk at a time, so a transfer never crowds out heartbeats or commits. */
export async function fetchSnapshot(replica: Replica, links: Links, source: Source): Promise<Fetched | undefined> {
  const { disk, random, log } = replica.ports;
  const snapshotId = random.id();
  const reader = new SnapshotReader();
  let snapshot: Snapshot | undefined;
  while (!snapshot || reader.chunks < snapshot.chunks) {
    const chunk = await fetchChunk(replica, links, source, reader.chunks);
    if (replica.stopped) return undefined;
    snapshot ??= chunk?.snapshot;
    if (!snapshot || chunk?.snapshot?.id !== snapshot.id) break;
    checkFormat(`the snapshot from ${source.from.name}`, snapshot.format);
    const stored = disk.commit({ chunk: { snapshotId, number: reader.chunks, data: chunk.data } });
    reader.add(chunk.data);
    await stored;
  }
  const complete = snapshot?.chunks === reader.chunks;
  const state = snapshot && complete ? reader.finish(snapshot) : undefined;
  if (snapshot && state) return { snapshot: { ...snapshot, id: snapshotId }, state };
  if (complete) log.warn({ from: source.from.name, index: source.index }, "a fetched snapshot is damaged");
  if (reader.chunks > 0) await disk.commit({ dropSnapshots: [snapshotId] });
  return undefined;
}

async function fetchChunk(replica: Replica, links: Links, source: Source, chunk: number): Promise<Chunk | undefined> {
  const index = BigInt(source.index);
  const question = (id: bigint): Body => ({ case: "fetch", value: create(FetchSchema, { id, index, chunk }) });
  for (const patience of [0.5, 1, 4]) {
    const link = source.link();
    if (!link || replica.stopped) break;
    const answer = await links.ask(link, source.from, question, patience * replica.settings.electionMs);
    if (answer?.case === "chunk") return answer.value;
  }
  return undefined;
}
