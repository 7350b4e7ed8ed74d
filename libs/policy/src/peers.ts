import { create } from "@bufbuild/protobuf";
import { type Peer, PeerSchema } from "@quorate/api/storage/v1/identity";
import { digest, limits } from "@quorate/state";
import type { Node } from "jsonc-parser";
import { parseAddress, sameAddress } from "./address.ts";
import { InvalidInput, parseName, quote } from "./input.ts";
import { parseSyntax, placeOf, type Source } from "./json.ts";

const shape = 'expected [{"id": "a", "address": "host:7001", "non_voter": false}, ...]';

/** Reads a peers file. Whatever is wrong throws `InvalidInput`, naming the file, the place and the cause. */
export function parsePeers(text: string, fileName: string): Peer[] {
  const source = { text: text.replace(/^\uFEFF/, ""), fileName };
  const peers: Peer[] = [];
  for (const [position, node] of parseList(source).entries()) {
    try {
      peers.push(parsePeer(source, node, peers));
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      throw new InvalidInput(`${placeOf(source, node.offset)}, entry ${position + 1}: ${error.message}`);
    }
  }
  const voters = peers.filter((peer) => !peer.nonVoter).length;
  if (voters === 0) throw new InvalidInput(`${fileName} lists no voter: at least one entry must not be a non_voter`);
  if (voters > limits.voters)
    throw new InvalidInput(`${fileName} lists ${voters} voters: the limit is ${limits.voters}`);
  return peers;
}

/** Equal for two files that list the same peers in the same order, however they are laid out. */
export function peersDigest(peers: readonly Peer[]): string {
  return digest(JSON.stringify(peers.map(({ name, address, nonVoter }) => [name, address.toLowerCase(), nonVoter])));
}

function parseList(source: Source): Node[] {
  const { text, fileName } = source;
  if (text.trim() === "") throw new InvalidInput(`${fileName} is empty: ${shape}`);
  // The parser recurses, and a peers file has one bracket and one brace an entry, besides IPv6 hosts.
  if (text.split(/[[{]/).length > 1000) throw new InvalidInput(`${fileName} lists more than ${limits.members} members`);
  const root = parseSyntax(source);
  if (root?.type !== "array") throw new InvalidInput(`${fileName} is not a list: ${shape}`);
  const entries = root.children ?? [];
  if (entries.length > limits.members) throw new InvalidInput(`${fileName} lists more than ${limits.members} members`);
  return entries;
}

function parsePeer({ text }: Source, entry: Node, earlier: readonly Peer[]): Peer {
  if (entry.type !== "object") throw new InvalidInput(`found a ${entry.type}, but ${shape}`);
  const fields = new Map<string, Node | undefined>();
  for (const { children: [key, value] = [] } of entry.children ?? []) {
    const field = String(key?.value);
    if (!["id", "address", "non_voter"].includes(field)) {
      throw new InvalidInput(`unknown field ${quote(field)}: the fields are "id", "address" and "non_voter"`);
    }
    if (fields.has(field)) throw new InvalidInput(`${quote(field)} is given twice`);
    fields.set(field, value);
  }
  const [id, address, nonVoter] = [fields.get("id"), fields.get("address"), fields.get("non_voter")];
  if (id?.type !== "string" && id?.type !== "number")
    throw new InvalidInput(`"id" must be there, as the member's name`);
  if (address?.type !== "string") throw new InvalidInput('"address" must be there, as "host:port"');
  if (nonVoter && nonVoter.type !== "boolean")
    throw new InvalidInput('"non_voter" must be true or false, without quotes');
  const peer = create(PeerSchema, {
    name: parseName(id.type === "number" ? text.slice(id.offset, id.offset + id.length) : id.value),
    address: parseAddress(address.value),
    nonVoter: nonVoter?.value,
  });
  for (const other of earlier) {
    if (other.name === peer.name) throw new InvalidInput(`${peer.name} is listed twice`);
    if (sameAddress(other.address, peer.address)) throw new InvalidInput(`${other.name} has the same address`);
  }
  return peer;
}
