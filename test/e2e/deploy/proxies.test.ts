import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "@quorate/client";
import { expect, onTestFinished, test } from "vitest";
import { repositoryRoot } from "../harness/index.ts";
import { eventually, testCluster } from "../harness/vitest.ts";
import { scratchDirectory } from "../testing/access.ts";
import { publicCertificate } from "../testing/certificate.ts";
import { lacksProxy, runHaproxy, runNginx } from "../testing/proxies.ts";
import { run } from "./install.ts";

test.for([
  ["nginx", "nginx.conf", runNginx],
  ["haproxy", "haproxy.cfg", runHaproxy],
])(
  "the recipe for %s carries joins, streams and pages, past an authority's death",
  async ([program, file, start], { skip }) => {
    skip(lacksProxy(program), `${program} is not installed`);
    const dir = scratchDirectory();
    const { cert, key } = publicCertificate(dir, "DNS:quorate.example.com,IP:127.0.0.1");
    const ca = readFileSync(cert, "utf8");
    copyFileSync(cert, join(dir, "api-ca.crt"));
    writeFileSync(join(dir, "api.pem"), ca + readFileSync(key, "utf8"));
    const cluster = await testCluster({ nodes: 1, audit: false, authorities: 3 });
    const authorities = ["authority", "authority2", "authority3"].map((name) => cluster.process(name));
    await Promise.all(authorities.map((each) => each.restart(["--tls-cert", cert, "--tls-key", key])));

    const address = await cluster.ports.take();
    const url = `https://${address}`;
    const recipe = readFileSync(join(repositoryRoot, "deploy/proxies", file), "utf8")
      .replace(/(?<=(listen|bind) ):?443/, address)
      .replaceAll(/dc(\d)\.example\.com:7400/g, (_, number) => authorities[number - 1].address)
      .replaceAll("/etc/quorate", dir);
    await start(recipe, address);

    const curl = async (...args) => (await run("curl", ["-sS", "--noproxy", "*", "--cacert", cert, ...args])).stdout;
    expect(await curl(url)).toContain("<title>Quorate");
    await cluster.startNode("n2", { args: ["--join", url, "--ca-file", cert] });
    const headers = ["-H", `authorization: Bearer ${cluster.token}`, "-H", "content-type: application/json"];
    const status = () => curl("--http1.1", ...headers, "-d", "{}", `${url}/quorate.v1.MembershipService/GetStatus`);
    await eventually(async () => expect(JSON.parse(await status()).members).toHaveLength(2));

    const client = createClient({ urls: [url], token: cluster.token, ca });
    onTestFinished(() => client.close());
    const lease = await client.acquire("job", { ttl: 20_000 });
    const pages = client.ownership.watch({ prefix: "seen/" })[Symbol.asyncIterator]();
    await pages.next();
    const value = new Uint8Array(16_000);
    for (const [round, authority] of [undefined, ...authorities.slice(0, 2)].entries()) {
      await authority?.kill();
      await Promise.all(Array.from({ length: 100 }, (_, at) => client.ownership.putRecord({ name: `r${at}`, value })));
      await client.ownership.assignKey({ key: `seen/${round}`, home: "n1" });
      let events = [];
      while (events.length === 0) ({ events } = (await pages.next()).value);
      expect(events).toMatchObject([{ ownership: { key: `seen/${round}` } }]);
    }
    expect(lease.signal.aborted).toBe(false);
  },
);
