import { create, toJson } from "@bufbuild/protobuf";
import { type Timestamp, TimestampSchema, timestampMs } from "@bufbuild/protobuf/wkt";
import { StoredTokenSchema } from "@quorate/api/storage/v1/log";
import type { CreateTokenRequest } from "@quorate/api/v1/tokens";
import { checkSize, refuse } from "@quorate/state";
import { InvalidInput, quote } from "./input.ts";
import { anonymous, isScope, scopes } from "./scopes.ts";
import type { Decision, Situation } from "./step.ts";

/** The last second that JSON can show. */
const latestSeconds = 253_402_300_799n;

/** Whether something that was typed as a name begins as a token of the file or of the cluster does. */
export function looksLikeSecret(text: string): boolean {
  return /^\s*qr[tc]_/i.test(text);
}

/** A name has no colon, so no token can pose as "system:autopilot" or as an OIDC subject. */
export function parseTokenName(text: string): string {
  if (looksLikeSecret(text)) throw new InvalidInput("that looks like a token's secret: give its name");
  const name = text.trim().toLowerCase();
  if (name === anonymous) throw new InvalidInput(`the name ${anonymous} is reserved`);
  if (/^[a-z0-9._@-]{1,63}$/.test(name)) return name;
  throw new InvalidInput("a token's name is 1 to 63 of a-z 0-9 . _ @ -");
}

export function parseTokenHash(text: string): string {
  if (/^[0-9a-f]{64}$/i.test(text)) return text.toLowerCase();
  throw new InvalidInput("sha256 must be the secret's SHA-256, as 64 hex digits");
}

export function parseTokenPrefix(text: string): string {
  const refusal = checkSize("prefix", text);
  if (refusal) throw new InvalidInput(refusal.message);
  return text;
}

/** Each once, in one order. */
export function parseScopes(given: readonly string[]): string[] {
  const unknown = given.find((each) => !isScope(each));
  if (given.length > 0 && unknown === undefined) return scopes.filter((scope) => given.includes(scope));
  const cause = unknown === undefined ? "a token needs a scope" : `${quote(unknown)} is not a scope`;
  throw new InvalidInput(`${cause}: choose from ${scopes.join(", ")}`);
}

/** Protobuf's binary form lets any numbers through, and JSON then cannot show a list that holds them. */
export function parseExpiry(expires: Timestamp | undefined): Timestamp | undefined {
  if (!expires) return undefined;
  const { seconds, nanos } = expires;
  if (seconds >= 0n && seconds <= latestSeconds && nanos >= 0 && nanos < 1e9) {
    return create(TimestampSchema, { seconds, nanos });
  }
  throw new InvalidInput("expires must be a time from 1970 to 9999");
}

export function reviewCreateToken({ view }: Situation, request: CreateTokenRequest): Decision {
  const { name, prefix, expires, sha256 } = request;
  const until = expires && toJson(TimestampSchema, expires);
  if (expires && timestampMs(expires) <= view.wallMs) {
    return refuse("INVALID_REQUEST", `the token would expire at ${until}, which has passed`);
  }
  const terms = [request.scopes.join(" "), prefix && `prefix ${JSON.stringify(prefix)}`, until && `expires ${until}`];
  return {
    newToken: create(StoredTokenSchema, { token: { name, scopes: request.scopes, prefix, expires }, sha256 }),
    detail: terms.filter(Boolean).join(", "),
  };
}
