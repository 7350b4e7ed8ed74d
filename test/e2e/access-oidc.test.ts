import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { MembershipService } from "@quorate/api/v1/membership";
import { SignJWT, UnsecuredJWT } from "jose";
import { expect, test } from "vitest";
import { eventually } from "./harness/vitest.ts";
import { opened, post, staticSetup } from "./testing/access.ts";
import { createKey, startIssuer } from "./testing/issuer.ts";

const now = () => Math.floor(Date.now() / 1000);

/** An issuer on loopback, and an authority that trusts it. */
async function setUp(args = []) {
  const issuer = await startIssuer();
  const { start, token } = await staticSetup();
  const { url, service } = await start(["--oidc-issuer", issuer.url, "--oidc-audience", "quorate", ...args]);
  const claims = (extra) => ({ iss: issuer.url, aud: "quorate", sub: "u-17", exp: now() + 600, ...extra });
  const sign = (extra = {}, { kid, privateKey } = issuer.keys[0]) =>
    new SignJWT(claims(extra)).setProtectedHeader({ alg: "ES256", kid }).sign(privateKey);
  const caller = async (jwt) => (await post(url, "MembershipService/GetCaller", await jwt)).json;
  return { issuer, service, url, token, claims, sign, caller };
}

test("an issuer's token carries its scopes and prefix, beside the tokens in the file", async () => {
  const { url, token, sign, caller } = await setUp();
  const jwt = await sign({ scope: "openid administration:read ownership:write", quorate_prefix: "a/" });
  expect(await caller(jwt)).toMatchObject({
    name: "oidc:u-17",
    scopes: ["administration:read", "ownership:write"],
    prefix: "a/",
  });
  expect((await post(url, "MembershipService/GetStatus", jwt)).status).toBe(200);
  expect((await post(url, "MembershipService/Bootstrap", jwt)).json.code).toBe("permission_denied");
  expect((await caller(token)).name).toBe("admin");
});

test("groups give the scopes that they are granted, and no others", async () => {
  const grants = "sre=administration:read,sre=administration:write,dev=ownership:read";
  const claims = ["--oidc-scope-claim", "groups", "--oidc-name-claim", "email"];
  const { sign, caller } = await setUp([...claims, "--oidc-grant", grants]);
  expect(await caller(sign({ email: "ops@example.com", groups: ["sre", "ownership:write"] }))).toMatchObject({
    name: "oidc:ops@example.com",
    scopes: ["administration:read", "administration:write"],
  });
});

test("nested claims and subjects give scopes, and the names of scopes then give none", async () => {
  const account = "system:serviceaccount:billing:worker";
  const claims = ["--oidc-scope-claim", "realm_access.roles", "--oidc-name-claim", "kubernetes.io.pod.name"];
  const grants = ["--oidc-grant", "sre=administration:read", "--oidc-subject-grant", `${account}=ownership:write`];
  const { sign, caller } = await setUp([...claims, ...grants]);
  const named = { "kubernetes.io": { pod: { name: "p" } } };
  const roles = { realm_access: { roles: ["sre", "ownership:read"] } };
  expect(
    await Promise.all(
      [roles, { sub: account }, { sub: `${account}2` }].map((each) => caller(sign({ ...named, ...each }))),
    ),
  ).toMatchObject([
    { name: "oidc:p", scopes: ["administration:read"] },
    { scopes: ["ownership:write"] },
    { scopes: [] },
  ]);
});

test("a token that fails any check is denied, and only the log says why", async () => {
  const { issuer, service, claims, sign, caller } = await setUp();
  const publicKeyAsSecret = new TextEncoder().encode(JSON.stringify(issuer.keys[0].jwk));
  const bad = {
    "another issuer": sign({ iss: `${issuer.url}/other` }),
    "another audience": sign({ aud: "billing" }),
    "no audience": sign({ aud: undefined }),
    expired: sign({ exp: now() - 1 }),
    "no expiry": sign({ exp: undefined }),
    "not yet valid": sign({ nbf: now() + 300 }),
    "no subject": sign({ sub: undefined }),
    "a prefix that is not text": sign({ quorate_prefix: ["a/"] }),
    "another key under the same ID": sign({}, await createKey("one")),
    "an unknown key": sign({}, await createKey("other")),
    unsigned: new UnsecuredJWT(claims()).encode(),
    symmetric: new SignJWT(claims()).setProtectedHeader({ alg: "HS256", kid: "one" }).sign(publicKeyAsSecret),
  };
  expect((await caller(sign())).name).toBe("oidc:u-17");
  for (const [fault, jwt] of Object.entries(bad))
    expect(await caller(jwt), fault).toEqual({
      code: "unauthenticated",
      message: "the token is unknown, expired or revoked",
    });
  await eventually(() => {
    const causes = service.logs.flatMap((line) => JSON.parse(line).cause ?? []);
    const words = [
      "iss is",
      '"aud"',
      '"aud"',
      "expired",
      '"exp"',
      '"nbf"',
      "claim sub",
      "quorate_prefix",
      "signature",
      "no applicable key",
      "alg",
      "alg",
    ];
    expect(causes).toEqual(words.map((word) => expect.stringContaining(word)));
  });
});

test("the issuer's new key is taken up, and its old one dropped", async () => {
  const { issuer, sign, caller } = await setUp();
  const old = await sign();
  expect((await caller(old)).name).toBe("oidc:u-17");
  issuer.keys = [await createKey("two")];
  await eventually(async () => (await caller(sign())).name === "oidc:u-17");
  expect((await caller(old)).code).toBe("unauthenticated");
});

test("while the issuer is down its tokens are told to retry, and tokens from the file work", async () => {
  const { issuer, token, sign, caller } = await setUp();
  issuer.down = true;
  expect((await caller(sign())).code).toBe("unavailable");
  expect((await caller(token)).name).toBe("admin");
  issuer.down = false;
  await eventually(async () => (await caller(sign())).name === "oidc:u-17");
});

test("a stream ends when its token expires", async () => {
  const { url, sign } = await setUp();
  const headers = { authorization: `Bearer ${await sign({ scope: "administration:read", exp: now() + 4 })}` };
  const client = createClient(MembershipService, createGrpcTransport({ baseUrl: url }));
  expect(await (await opened(client.watchStatus({}, { headers }))).ended).toBe("Unauthenticated");
});
