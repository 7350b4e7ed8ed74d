import { toBinary, type UnknownField } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import type { HandlerContext } from "@connectrpc/connect";
import { type Event, EventSchema, type WatchResponse, WatchResponseSchema } from "@quorate/api/v1/ownership";

const no = WatchResponseSchema.field.events.number;
/** Watchers share the feed's events, so an entry lasts as long as the feed keeps its event. */
const encoded = new WeakMap<Event, UnknownField>();

function fieldOf(event: Event): UnknownField {
  let field = encoded.get(event);
  if (!field) {
    const data = new BinaryWriter().bytes(toBinary(EventSchema, event)).finish();
    field = { no, wireType: WireType.LengthDelimited, data };
    encoded.set(event, field);
  }
  return field;
}

/**
 * Lets each event be encoded once for all watchers. Connect takes no encoded message, but the binary format copies
 * unknown fields as they are, and on the wire these are the page's `events`. JSON would drop them.
 */
export function pageEncoderFor({ requestHeader }: HandlerContext): (page: WatchResponse) => WatchResponse {
  if (/json/i.test(requestHeader.get("content-type") ?? "")) return (page) => page;
  return (page) => ({ ...page, events: [], $unknown: page.events.map(fieldOf) });
}
