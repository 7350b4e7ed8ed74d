import { create } from "@bufbuild/protobuf";
import { type ListPresences, type Turns, TurnsSchema } from "@quorate/api/internal/v1/control";
import {
  type ListPresencesResponse,
  ListPresencesResponseSchema,
  type PresenceNews,
  PresenceSchema,
} from "@quorate/api/v1/ownership";
import { limits } from "./limits.ts";
import { ascending } from "./presences.ts";
import type { LivePresence, State } from "./state.ts";

/** The news without its lists. */
export function briefNews({ row, inLine, granted }: LivePresence): PresenceNews {
  const waiting = inLine.size + granted.size;
  const lists = { granted: [], lost: [], overdue: [] };
  return { $typeName: "quorate.v1.PresenceNews", presence: row.id, renewal: row.stamp, waiting, ...lists };
}

/** The news, with the grants after an epoch. */
export function turnsOf(presence: LivePresence, afterEpoch: bigint): Turns {
  const later = [...presence.granted]
    .filter(([, epoch]) => epoch > afterEpoch)
    .sort(([, a], [, b]) => (a < b ? -1 : 1));
  const listed = later.slice(0, limits.claimsInNews);
  const news = {
    ...briefNews(presence),
    granted: listed.map(([claim]) => claim),
    lost: ascending(first(presence.lost, limits.claimsInNews)),
  };
  const throughEpoch = later.length > listed.length ? listed.at(-1)?.[1] : presence.lastGranted;
  return create(TurnsSchema, { news, throughEpoch });
}

function* first(claims: Iterable<bigint>, count: number): Generator<bigint> {
  let left = count;
  for (const claim of claims) {
    if (left-- === 0) return;
    yield claim;
  }
}

/** A page token is the first ID of the next page. */
export function listPresences(state: State, { request, prefix }: ListPresences): ListPresencesResponse {
  const size = Math.min(request?.pageSize || limits.pageRows, limits.pageRows);
  const from = /^\d{1,20}$/.test(request?.pageToken ?? "") ? BigInt(request?.pageToken ?? 0) : 0n;
  const page = create(ListPresencesResponseSchema);
  for (const presence of state.presences.values()) {
    const { id, holder, ttl, actor } = presence.row;
    if (id < from || !presence.row.prefix.startsWith(prefix)) continue;
    if (page.presences.length === size) return { ...page, nextPageToken: String(id) };
    const { waiting } = briefNews(presence);
    page.presences.push(
      create(PresenceSchema, { id, holder, ttl, actor, waiting, leases: presence.claims.size - waiting }),
    );
  }
  return page;
}
