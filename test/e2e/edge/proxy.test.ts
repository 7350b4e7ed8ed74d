import { describe, expect, test } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { lacksProxy, startNginx } from "../testing/proxies.ts";
import { oneNode, sdk, times } from "./support.ts";

describe.skipIf(lacksProxy("nginx"))("behind nginx", () => {
  const shared = sharedCluster({ ...oneNode, authorities: 2 });

  test("a holder and a unary call leave a frozen authority, although its proxy answers pings", async ({
    onTestFinished,
  }) => {
    const cluster = shared();
    const urls = [(await startNginx(cluster, [cluster.authority])).url, cluster.urls[1]];
    const [holder, caller] = [sdk(cluster, { urls }), sdk(cluster, { urls })];
    await caller.membership.getStatus({});
    onTestFinished(() => cluster.authority.resume());

    const held = holder.withLease("job", { ttl: 10_000 }, async ({ signal, remaining }) => {
      const grantEnds = performance.now() + remaining();
      cluster.authority.pause();
      const write = caller.ownership.assignKey({ key: "k", home: "n1", idempotencyKey: "k" }, { timeoutMs: 9000 });
      write.catch(() => {});
      await eventually(() => signal.aborted || performance.now() + remaining() > grantEnds + 1000);
      return write;
    });
    expect(await held).toMatchObject({ ownership: { key: "k" } });
    for (const { events } of [holder, caller]) {
      expect(events).toContainEqual(expect.objectContaining({ kind: "failover", from: urls[0], to: urls[1] }));
    }
  });

  test("a stream that passes client_max_body_size costs no call, and repeats none", async () => {
    const cluster = shared();
    const nginx = await startNginx(cluster, [cluster.authority]);
    const { ownership } = sdk(cluster, { urls: [nginx.url], discover: false });
    const assign = (index) => ownership.assignKey({ key: `long/${index}/`.padEnd(500, "x"), home: "n1" });
    // A write that took effect twice would find its key there the second time.
    expect((await Promise.all(times(8000, assign))).filter(({ created }) => !created)).toEqual([]);
    expect(nginx.log()).toMatch(/too large/);
  });

  test("more watches than the proxy allows on a connection delay no call", async () => {
    const cluster = shared();
    const { url } = await startNginx(cluster, [cluster.authority]);
    const { ownership, membership } = sdk(cluster, { urls: [url], discover: false });
    let open = 0;
    times(200, async () => {
      await ownership.watch({ prefix: "none/" })[Symbol.asyncIterator]().next();
      open++;
    });
    await eventually(() => open >= 128);
    expect((await membership.getStatus({}, { timeoutMs: 5000 })).leader).toBe("n1");
    await eventually(() => open === 200);
  });
});
