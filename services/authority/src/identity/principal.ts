export const scopes = [
  "administration:read",
  "administration:write",
  "ownership:read",
  "ownership:write",
  "membership:join",
] as const;
export type Scope = (typeof scopes)[number];

/** The actor of a call with no valid token. No principal may have this name. */
export const anonymous = "anonymous";

/** Who a token speaks for. */
export interface Principal {
  readonly name: string;
  readonly scopes: readonly Scope[];
  /** The ownership scopes cover only keys and leases that start with this. */
  readonly prefix: string;
  /** Milliseconds since 1970, or Infinity. */
  readonly expiry: number;
  /** The hash under which the principals file lists the token. Absent for an OIDC token. */
  readonly sha256?: string;
}

export function isScope(text: string): text is Scope {
  return (scopes as readonly string[]).includes(text);
}
