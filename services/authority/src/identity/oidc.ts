import { quote } from "@quorate/policy";
import { decodeJwt, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import { cooldownMs, discoverKeys } from "./issuer-keys.ts";
import { isScope, type Principal, type Rejection, type Scope } from "./principal.ts";

export interface OidcSettings {
  readonly issuer: string;
  readonly audience: string;
  /** The claim that names the actor. */
  readonly nameClaim: string;
  /** The claim that gives scopes: a list, or words separated by spaces. */
  readonly scopeClaim: string;
  /** Which value of that claim gives which scope. With no grant of either kind, the values are the scopes' own names. */
  readonly grants: readonly Grant[];
  /** Which `sub` has which scope. */
  readonly subjectGrants: readonly Grant[];
  /** PEM certificates to trust at the issuer, in place of the public ones. */
  readonly ca?: string | undefined;
}

export interface Grant {
  readonly value: string;
  readonly scope: Scope;
}

/** Rejects if the issuer's keys cannot be fetched. */
export type VerifyJwt = (token: string) => Promise<Principal | Rejection>;

const prefixClaim = "quorate_prefix";
const clockSkewSeconds = 30;

export function createOidcVerifier(settings: OidcSettings): VerifyJwt {
  const { issuer, audience } = settings;
  let keys: Promise<JWTVerifyGetKey> | undefined;

  async function keyFor(...token: Parameters<JWTVerifyGetKey>): Promise<Awaited<ReturnType<JWTVerifyGetKey>>> {
    keys ??= discoverKeys(issuer, settings.ca).catch((error: unknown) => {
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
      const { iss } = decodeJwt(token);
      if (iss !== issuer) return { rejected: `its iss is ${quote(String(iss))}, and not --oidc-issuer` };
      const options = { issuer, audience, requiredClaims: ["exp"], clockTolerance: clockSkewSeconds };
      return principalOf((await jwtVerify(token, keyFor, options)).payload, settings);
    } catch (error) {
      if (error instanceof IssuerUnreachable) throw error;
      if (error instanceof errors.JWTInvalid) return { rejected: "it is unknown or revoked, and is no JWT" };
      // These name a claim or a step, and hold nothing of the token.
      return { rejected: error instanceof errors.JOSEError ? error.message : "it is malformed" };
    }
  };
}

class IssuerUnreachable extends Error {
  constructor(error: unknown) {
    const { message, cause } = error as Error;
    super(cause instanceof Error ? cause.message : message);
  }
}

function principalOf(claims: JWTPayload, settings: OidcSettings): Principal | Rejection {
  const { nameClaim, scopeClaim, grants, subjectGrants } = settings;
  const [name, given] = [claimAt(claims, nameClaim), claimAt(claims, scopeClaim)];
  const { [prefixClaim]: prefix = "", exp = 0, sub } = claims;
  if (typeof name !== "string" || !/^\P{C}{1,250}$/u.test(name)) {
    return { rejected: `its claim ${nameClaim} is missing, or is not a name of up to 250 printable characters` };
  }
  if (typeof prefix !== "string") return { rejected: `its claim ${prefixClaim} is not text` };
  const values = typeof given === "string" ? given.split(" ") : Array.isArray(given) ? given : [];
  const granted = [
    ...grants.filter(({ value }) => values.includes(value)),
    ...subjectGrants.filter(({ value }) => value === sub),
  ].map(({ scope }) => scope);
  const scopes = grants.length + subjectGrants.length > 0 ? granted : values.filter(isScope);
  return { name: `oidc:${name}`, scopes: [...new Set(scopes)], prefix, expiry: exp * 1000 };
}

/** Dots lead into objects, but may also be part of a name, as in `kubernetes.io.namespace` or a claim that is a URL. */
function claimAt(claims: unknown, path: string): unknown {
  if (typeof claims !== "object" || claims === null) return undefined;
  const entries = Object.entries(claims);
  const [, whole] = entries.find(([key]) => key === path) ?? [];
  const nested = entries.filter(([key]) => path.startsWith(`${key}.`));
  return whole ?? nested.map(([key, value]) => claimAt(value, path.slice(key.length + 1))).find(Boolean);
}
