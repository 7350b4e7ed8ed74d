import type { Http2Session } from "node:http2";

// HTTP/2 lets a stream, and a whole connection, carry 64 KiB in each round trip unless the receiver allows more.
// Between datacenters, a small message would then wait seconds behind a few large ones.

/** A stream between services carries many calls at once. */
export const internalSettings = { initialWindowSize: 8 * 1024 * 1024 };

const connectionWindowBytes = 16 * 1024 * 1024;

/** Settings reach only the windows of streams. */
export function widenWindow(session: Http2Session | undefined): void {
  if (session && !session.destroyed) session.setLocalWindowSize(connectionWindowBytes);
}
