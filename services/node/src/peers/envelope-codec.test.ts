import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { ChunkSchema, EnvelopeSchema } from "@quorate/api/internal/v1/peer";
import { expect, it } from "vitest";
import { decodeEnvelope, encodeEnvelope } from "./envelope-codec.ts";

const header = {
  clusterId: "c",
  generation: 2n ** 60n,
  sender: "a",
  senderDisk: "1",
  receiver: "b",
  receiverDisk: "2",
  maxClusterVersion: 2,
};
const replication = { term: 1, session: 2, round: Number.MAX_SAFE_INTEGER };
const data = Uint8Array.of(1, 2);
const configuration = { seats: [{ name: "a", disk: "1", address: "h:1" }], voters: ["a"], outgoing: ["b"] };
const entries = [
  { index: 5, term: 1, data },
  { index: 6, term: 1, data, configuration },
];

const overTheWire = (body) =>
  decodeEnvelope(fromBinary(EnvelopeSchema, toBinary(EnvelopeSchema, encodeEnvelope({ ...header, body }))));

it.each([
  { kind: "append", ...replication, previousIndex: 4, previousTerm: 5, entries, commit: 6, matched: 7 },
  { kind: "offer", ...replication, snapshotIndex: 4, snapshotTerm: 5, matched: 6 },
  { kind: "ack", ...replication, accepted: true, index: 4, hintIndex: 5, hintTerm: 6, replaying: true },
  { kind: "voteRequest", term: 1, preVote: true, transfer: false, lastIndex: 2, lastTerm: 0 },
  { kind: "vote", term: 1, preVote: false, granted: true },
  { kind: "takeOver", term: 1, data },
])("carries every field of $kind", (value) => {
  expect(overTheWire({ case: "raft", value })).toMatchObject({ ...header, body: { case: "raft", value } });
});

it("carries the other messages as they are", () => {
  const body = { case: "chunk", value: create(ChunkSchema, { id: 3n, data }) };
  expect(overTheWire(body)).toEqual({ ...header, body });
});

it("skips a kind of message that it does not know", () => {
  expect(decodeEnvelope(fromBinary(EnvelopeSchema, Uint8Array.of(0xfa, 0x07, 0)))).toBeUndefined();
});
