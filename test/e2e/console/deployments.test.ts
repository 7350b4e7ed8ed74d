import { SignJWT } from "jose";
import { expect, test } from "vitest";
import { releasedCluster, upgrade } from "../compat/support.ts";
import { testCluster } from "../harness/vitest.ts";
import { scratchDirectory, staticSetup } from "../testing/access.ts";
import { publicCertificate } from "../testing/certificate.ts";
import { startIssuer } from "../testing/issuer.ts";
import { lacksProxy, runNginx } from "../testing/proxies.ts";
import { commit, expectAccessible, inBrowser, member, preview, shows, table, visit } from "./support.ts";

inBrowser("the console as it is deployed", (open) => {
  test("with a static roster it shows the members and no controls", async () => {
    const { start, token } = await staticSetup();
    const page = await open({ url: (await start()).url, token });
    await shows(page.getByRole("heading", { level: 1 }), "A static roster");
    await shows(member(page, "b"), "learner");
    expect(await page.getByRole("button").allTextContents()).toEqual(["Sign out"]);
  });

  test("an OIDC token signs in, and is signed out when it expires", async () => {
    const issuer = await startIssuer();
    const { url } = await (await staticSetup()).start(["--oidc-issuer", issuer.url, "--oidc-audience", "quorate"]);
    const [{ kid, privateKey }] = issuer.keys;
    const token = await new SignJWT({ iss: issuer.url, aud: "quorate", sub: "u-17", scope: "administration:read" })
      .setProtectedHeader({ alg: "ES256", kid })
      .setExpirationTime("12s")
      .sign(privateKey);
    const page = await open({ url, token });
    await shows(page.getByRole("banner"), "oidc:u-17");
    await shows(page.getByRole("alert"), "expired or been revoked");
    await expectAccessible(page);
  });

  test.skipIf(lacksProxy("nginx"))("behind a proxy with TLS, under a path, it makes a change", async () => {
    const cluster = await testCluster({ nodes: 1, audit: false });
    const address = await cluster.ports.take();
    const { cert, key } = publicCertificate(scratchDirectory(), "IP:127.0.0.1");
    await runNginx(
      `server { listen ${address} ssl http2; ssl_certificate ${cert}; ssl_certificate_key ${key};
        location /quorate/ { proxy_pass ${cluster.url}/; } }`,
      address,
    );
    const page = await open({ url: `https://${address}/quorate`, token: cluster.token }, { ignoreHTTPSErrors: true });
    await commit(await preview(page, "Edit policy", { "Target voters": "3" }), "Save");
    await shows(page.locator('[data-fact="Target voters"]'), "3");
  });

  test("a cluster of the released version shows its history, and its upgrade is finished", async () => {
    const cluster = await releasedCluster({ nodes: 1 });
    for (const service of cluster.local.processes) await upgrade(service);
    const page = await open(cluster, { hash: "#history?command=bootstrap" });
    await shows(table(page, "Who voted when"), "bootstrap");
    await shows(table(page, "Audit records"), "committed");
    await visit(page, "Checks");
    const dialog = await preview(page, "Finish the upgrade");
    await shows(dialog, "no service can go back");
    await commit(dialog, "Finish");
    await shows(page.getByRole("main"), "The cluster is at version 2");
  });
});
