import { once } from "node:events";
import { createServer } from "node:http2";
import { createServer as createTcpServer } from "node:net";
import { ConnectError } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { Reason, RefusalSchema } from "@quorate/api/v1/errors";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { onTestFinished } from "vitest";
import { codeOf, createClient } from "../index.ts";

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  const stop = () => {
    server.close();
    cut();
  };
  onTestFinished(stop);
  return { url, cut, stop };
}

/** A real server whose answers the test writes, for faults that a real cluster cannot be made to show on cue. */
export function scriptedAuthority({ membership = {}, ownership = {} }) {
  const routes = (router) => router.service(MembershipService, membership).service(OwnershipService, ownership);
  return listen(createServer(connectNodeAdapter({ routes })));
}

/** Accepts connections and says nothing, as a frozen process does. */
export function frozenAuthority() {
  return listen(createTcpServer());
}

export async function deadUrl() {
  const { url, stop } = await frozenAuthority();
  stop();
  return url;
}

export function refusal(name) {
  const value = { reason: Reason[name], message: name };
  return new ConnectError(name, codeOf(Reason[name]), undefined, [{ desc: RefusalSchema, value }]);
}

/** Execute, answered one request at a time. It records each in `seen`. */
export function executing(seen, answer = succeed) {
  return async function* (requests) {
    for await (const request of requests) {
      seen.push(request);
      yield { id: request.id, ...(await answer(request)) };
    }
  };
}

export function succeed({ commands, queries }) {
  const keys = [...commands.map(({ kind }) => kind.value.key), ...queries.map(({ kind }) => kind.value)];
  return { results: keys.map((key) => ({ ownership: { key, epoch: 1n }, lease: { epoch: 1n } })) };
}

export function clientOf(...authorities) {
  const client = createClient({ urls: authorities.map((each) => each.url ?? each), token: "secret" });
  onTestFinished(() => client.close());
  return client;
}
