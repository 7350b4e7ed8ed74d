import { once } from "node:events";
import { connect as connectHttp2 } from "node:http2";
import { connect, createServer } from "node:net";
import { splitAddress } from "@quorate/runtime";
import { expect, onTestFinished, test } from "vitest";
import { eventually, testCluster } from "../harness/vitest.ts";
import { sdk, times } from "./support.ts";

/**
 * A TCP proxy on which, once it is armed, a large answer stops all that the caller sends. No window update then gets
 * through, so what arrives is what fits in one round trip.
 */
async function valve(front, back) {
  const state = { armed: false };
  const server = createServer((caller) => {
    const callee = connect(splitAddress(back));
    let answered = 0;
    caller.pipe(callee).pipe(caller);
    callee.on("data", ({ length }) => {
      if (state.armed) answered += length;
      if (answered > 16_384) caller.unpipe(callee);
    });
    for (const socket of [caller, callee]) {
      socket.on("error", () => {}).on("close", () => [caller.destroy(), callee.destroy()]);
    }
  });
  await once(server.listen(splitAddress(front)), "listening");
  onTestFinished(() => void server.close());
  return state;
}

test("a full page crosses the internal and the public connection in one round trip each", async () => {
  const cluster = await testCluster({ nodes: 0, authorities: 0, audit: false, bootstrap: false });
  const { local, ports } = cluster;
  const take = () => ports.take();
  const [node, nodeFront, authority, front] = [await take(), await take(), await take(), await take()];
  const valves = [await valve(nodeFront, node), await valve(front, authority)];
  await cluster.adopt(local.defineNode("n1", nodeFront, { listen: node })).start();
  await cluster.adopt(local.defineAuthority("authority", authority, [nodeFront])).start();
  const { ownership, membership } = sdk(cluster, { urls: [`http://${front}`] });
  await eventually(() => membership.bootstrap({}));
  await Promise.all(times(1000, (index) => ownership.assignKey({ key: `${index}`.padEnd(512, "x"), home: "n1" })));

  for (const each of valves) each.armed = true;
  expect((await ownership.listKeys({}, { timeoutMs: 8000 })).ownerships).toHaveLength(1000);

  const session = connectHttp2(`http://${authority}`);
  onTestFinished(() => session.destroy());
  const [{ initialWindowSize }] = await once(session, "remoteSettings");
  expect(initialWindowSize).toBeGreaterThanOrEqual(2 ** 20);
  await expect.poll(() => session.state.remoteWindowSize).toBeGreaterThanOrEqual(4 * 2 ** 20);
});
