import type { Scope } from "@quorate/policy/scopes";

export { anonymous, isScope, type Scope, scopes } from "@quorate/policy/scopes";

/** Who a token speaks for. */
export interface Principal {
  readonly name: string;
  readonly scopes: readonly Scope[];
  /** The ownership scopes cover only keys and leases that start with this. */
  readonly prefix: string;
  /** Milliseconds since 1970, or Infinity. */
  readonly expiry: number;
  /** The hash under which the token is listed. Absent for an OIDC token. */
  readonly sha256?: string;
  /** The cluster lists it, and not the principals file. */
  readonly inCluster?: true;
}

/** Why a token is not valid. It goes to the log, and never to the caller. */
export interface Rejection {
  readonly rejected: string;
}
