import type { ServiceImpl } from "@connectrpc/connect";
import { PeerService } from "@quorate/api/internal/v1/peer";
import { dial, type Runtime } from "@quorate/runtime";
import type { Network } from "../logic/ports.ts";
import type { OpenStreams } from "../streams.ts";
import { type Receiver, StreamLink } from "./stream-link.ts";

export interface PeerNetworkOptions {
  readonly credentials: Runtime["credentials"];
  /** Links opened before it resolves wait for it. */
  readonly receiver: Promise<Receiver>;
  readonly streams: OpenStreams;
  /** A link with no traffic for this long closes, within twice this. */
  readonly idleMs: number;
}

/** The links that this node opens: one connection and one stream an address. */
export function createNetwork({ credentials, receiver, streams, idleMs }: PeerNetworkOptions): Network {
  const links = new Map<string, StreamLink>();

  async function run(address: string, link: StreamLink): Promise<void> {
    const node = await receiver;
    // The connection's pings end the stream if the peer goes silent without closing its socket.
    const connection = dial(address, "node", credentials);
    const ended = streams.add(() => link.finish());
    const stopWatching = link.whenIdle(idleMs, connection.close);
    await link.deliver(connection.stream(PeerService.method.exchange, link.outgoing()), node);
    links.delete(address);
    node.disconnected(link);
    link.finish();
    stopWatching();
    connection.close();
    ended();
  }

  return {
    dial(address) {
      const open = links.get(address);
      if (open) return open;
      const link = new StreamLink();
      links.set(address, link);
      void run(address, link);
      return link;
    },
  };
}

/** The links that other nodes open. */
export function createPeerService({ receiver, streams, idleMs }: PeerNetworkOptions): ServiceImpl<typeof PeerService> {
  return {
    async *exchange(requests) {
      const node = await receiver;
      const link = new StreamLink();
      const ended = streams.add(() => link.finish());
      const stopWatching = link.whenIdle(idleMs, () => link.finish());
      // Reading is what notices a closed socket, even while a write is stuck.
      void link.deliver(requests, node).then(() => {
        node.disconnected(link);
        link.finish();
        stopWatching();
        ended();
      });
      yield* link.outgoing();
    },
  };
}
