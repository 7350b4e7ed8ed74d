import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import { onTestFinished } from "vitest";

export async function createKey(kid) {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  return { kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}

/** An OIDC issuer on loopback. A test may change its `keys`, and set `down`. */
export async function startIssuer() {
  const issuer = { keys: [await createKey("one")], down: false, url: "" };
  const server = createServer((request, response) => {
    const discovery = { issuer: issuer.url, jwks_uri: `${issuer.url}/keys` };
    const body = request.url === "/keys" ? { keys: issuer.keys.map(({ jwk }) => jwk) } : discovery;
    if (issuer.down) response.writeHead(503).end();
    else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  issuer.url = `http://127.0.0.1:${server.address().port}`;
  return issuer;
}
