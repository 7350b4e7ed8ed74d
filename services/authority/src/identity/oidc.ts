import { createRemoteJWKSet, decodeJwt, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import * as z from "zod";
import { isScope, type Principal, type Scope } from "./principal.ts";

export interface OidcSettings {
  readonly issuer: string;
  readonly audience: string;
  /** The claim that names the actor. */
  readonly nameClaim: string;
  /** The claim that gives scopes: a list, or words separated by spaces. */
  readonly scopeClaim: string;
  /** Which value of that claim gives which scope. If empty, the values are the scopes' own names. */
  readonly grants: readonly { readonly value: string; readonly scope: Scope }[];
}

/** Resolves to nothing for a token that is not valid, and rejects if the issuer's keys cannot be fetched. */
export type VerifyJwt = (token: string) => Promise<Principal | undefined>;

const prefixClaim = "quorate_prefix";
const fetchMs = 3000;
/** A token signed with an unknown key makes us ask the issuer again, but no more often than this. */
const cooldownMs = 2000;
const clockSkewSeconds = 30;

const discoverySchema = z.object({ issuer: z.string(), jwks_uri: z.url() });

export function createOidcVerifier(settings: OidcSettings): VerifyJwt {
  const { issuer, audience } = settings;
  let keys: Promise<JWTVerifyGetKey> | undefined;

  async function keyFor(...token: Parameters<JWTVerifyGetKey>): Promise<Awaited<ReturnType<JWTVerifyGetKey>>> {
    keys ??= discoverKeys(issuer).catch((error: unknown) => {
      setTimeout(() => {
        keys = undefined;
      }, cooldownMs).unref();
      throw error;
    });
    try {
      return await (await keys)(...token);
    } catch (error) {
      const tokenFaults = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
      throw tokenFaults.some((fault) => error instanceof fault) ? error : new IssuerUnreachable(error);
    }
  }

  return async (token) => {
    try {
      if (decodeJwt(token).iss !== issuer) return undefined;
      const options = { issuer, audience, requiredClaims: ["exp"], clockTolerance: clockSkewSeconds };
      return principalOf((await jwtVerify(token, keyFor, options)).payload, settings);
    } catch (error) {
      if (error instanceof IssuerUnreachable) throw error;
      return undefined;
    }
  };
}

class IssuerUnreachable extends Error {
  constructor(error: unknown) {
    const { message, cause } = error as Error;
    super(cause instanceof Error ? cause.message : message);
  }
}

async function discoverKeys(issuer: string): Promise<JWTVerifyGetKey> {
  const url = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const response = await fetch(url, { signal: AbortSignal.timeout(fetchMs), redirect: "error" });
  const found = discoverySchema.safeParse(await response.json().catch(() => undefined)).data;
  if (found?.issuer !== issuer) throw new Error(`${url} (HTTP ${response.status}) does not describe this issuer`);
  const keysUrl = new URL(found.jwks_uri);
  if (keysUrl.protocol !== "https:" && keysUrl.origin !== new URL(issuer).origin) {
    throw new Error("the issuer's jwks_uri is not https");
  }
  return createRemoteJWKSet(keysUrl, { timeoutDuration: fetchMs, cooldownDuration: cooldownMs });
}

function principalOf(claims: JWTPayload, { nameClaim, scopeClaim, grants }: OidcSettings): Principal | undefined {
  const { [nameClaim]: name, [scopeClaim]: given, [prefixClaim]: prefix = "", exp = 0 } = claims;
  if (typeof name !== "string" || !/^\P{C}{1,250}$/u.test(name) || typeof prefix !== "string") return undefined;
  const values = typeof given === "string" ? given.split(" ") : Array.isArray(given) ? given : [];
  const granted = grants.filter(({ value }) => values.includes(value)).map(({ scope }) => scope);
  const scopes = grants.length > 0 ? granted : values.filter(isScope);
  return { name: `oidc:${name}`, scopes: [...new Set(scopes)], prefix, expiry: exp * 1000 };
}
