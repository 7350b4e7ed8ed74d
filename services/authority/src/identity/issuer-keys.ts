import { get } from "node:https";
import { text } from "node:stream/consumers";
import { createRemoteJWKSet, customFetch, type FetchImplementation, type JWTVerifyGetKey } from "jose";
import * as z from "zod";

const fetchMs = 3000;
/** A token signed with an unknown key makes us ask the issuer again, but no more often than this. */
export const cooldownMs = 2000;

const discoverySchema = z.object({ issuer: z.string(), jwks_uri: z.url() });

/** Finds an issuer's keys by OIDC discovery. With `ca`, only those certificates are trusted for it. */
export async function discoverKeys(issuer: string, ca: string | undefined): Promise<JWTVerifyGetKey> {
  const request: FetchImplementation = ca === undefined ? fetch : trusting(ca);
  const url = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const signal = AbortSignal.timeout(fetchMs);
  const response = await request(url, { signal, redirect: "manual", method: "GET", headers: new Headers() });
  const found = discoverySchema.safeParse(await response.json().catch(() => undefined)).data;
  if (found?.issuer !== issuer) throw new Error(`${url} (HTTP ${response.status}) does not describe this issuer`);
  const keysUrl = new URL(found.jwks_uri);
  if (keysUrl.protocol !== "https:" && keysUrl.origin !== new URL(issuer).origin) {
    throw new Error("the issuer's jwks_uri is not https");
  }
  return createRemoteJWKSet(keysUrl, {
    timeoutDuration: fetchMs,
    cooldownDuration: cooldownMs,
    [customFetch]: request,
  });
}

/** Node's own `fetch` takes no CA. */
function trusting(ca: string): FetchImplementation {
  return (url, { signal, headers }) =>
    new Promise((resolve, reject) => {
      const request = get(url, { ca, signal, headers: Object.fromEntries(headers) }, (response) =>
        resolve(text(response).then((body) => new Response(body, { status: response.statusCode ?? 0 }))),
      );
      request.on("error", reject);
    });
}
