import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { EnvelopeSchema, type Envelope as WireEnvelope } from "@quorate/api/internal/v1/peer";
import type { Message } from "@quorate/raft";
import { decodeEntry, encodeEntry } from "@quorate/storage/entry-codec";
import type { Body, Envelope } from "../logic/ports.ts";

type WireBody = WireEnvelope["body"];
type WireBodyInit = NonNullable<MessageInitShape<typeof EnvelopeSchema>["body"]>;

export function encodeEnvelope(envelope: Envelope): WireEnvelope {
  const { clusterId, generation, sender, senderDisk, receiver, receiverDisk, maxClusterVersion } = envelope;
  const body = envelope.body.case === "raft" ? encodeMessage(envelope.body.value) : envelope.body;
  return create(EnvelopeSchema, {
    clusterId,
    generation,
    sender,
    senderDisk,
    receiver,
    receiverDisk,
    maxClusterVersion,
    body,
  });
}

/** Undefined for an empty envelope. No peer sends a kind of message that the cluster's version lacks. */
export function decodeEnvelope(envelope: WireEnvelope): Envelope | undefined {
  const { clusterId, generation, sender, senderDisk, receiver, receiverDisk, maxClusterVersion } = envelope;
  const body = decodeBody(envelope.body);
  return body && { clusterId, generation, sender, senderDisk, receiver, receiverDisk, maxClusterVersion, body };
}

/** A Raft message has the fields of its wire form, with numbers for the 64-bit integers. */
function encodeMessage(message: Message): WireBodyInit {
  const value: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(message)) value[name] = typeof field === "number" ? BigInt(field) : field;
  if (message.kind === "append") value.entries = message.entries.map(encodeEntry);
  return { case: message.kind, value };
}

function decodeBody(body: WireBody): Body | undefined {
  switch (body.case) {
    case "append":
      return {
        case: "raft",
        value: { ...narrow(body.case, body.value), entries: body.value.entries.map(decodeEntry) },
      };
    case "offer":
      return { case: "raft", value: narrow(body.case, body.value) };
    case "ack":
      return { case: "raft", value: narrow(body.case, body.value) };
    case "voteRequest":
      return { case: "raft", value: narrow(body.case, body.value) };
    case "vote":
      return { case: "raft", value: narrow(body.case, body.value) };
    case "takeOver":
      return { case: "raft", value: narrow(body.case, body.value) };
    case undefined:
      return undefined;
    default:
      return body;
  }
}

type Narrowed<Wire> = { [Name in keyof Wire]: Wire[Name] extends bigint ? number : Wire[Name] };

function narrow<Kind, Wire extends object>(kind: Kind, wire: Wire): Narrowed<Wire> & { kind: Kind } {
  const message: Record<string, unknown> = { kind };
  for (const [name, field] of Object.entries(wire)) {
    if (name[0] !== "$") message[name] = typeof field === "bigint" ? Number(field) : field;
  }
  return message as Narrowed<Wire> & { kind: Kind };
}
