import { isDeepStrictEqual } from "node:util";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Token } from "@quorate/api/v1/tokens";
import { clusterTokenPrefix } from "@quorate/client/secrets";
import { Reloading } from "@quorate/runtime";
import type { World } from "@quorate/runtime/ports";
import { isRefusal } from "@quorate/state";
import type { ClusterTokens, Refusable } from "../logic/authority.ts";
import type { VerifyJwt } from "./oidc.ts";
import { isScope, type Principal, type Rejection } from "./principal.ts";
import { principalsPath, readPrincipals, sha256 } from "./principals-file.ts";

interface Listed {
  readonly byHash: ReadonlyMap<string, Principal>;
  readonly digest: string;
}

/** The one identity store: the principals file, the cluster's tokens, and an OIDC issuer if there is one. */
export class Authenticator {
  readonly #listed: Reloading<Listed>;
  readonly #cluster: ClusterTokens;
  readonly #verifyJwt: VerifyJwt | undefined;
  readonly #world: Pick<World, "clock" | "log">;
  #fresh = false;

  constructor(
    credentials: string,
    cluster: ClusterTokens,
    verifyJwt: VerifyJwt | undefined,
    world: Pick<World, "clock" | "log">,
  ) {
    const path = principalsPath(credentials);
    this.#listed = new Reloading("principals", [path], () => load(path), world.log);
    this.#cluster = cluster;
    this.#verifyJwt = verifyJwt;
    this.#world = world;
  }

  /** Why the file, as it is now, cannot be read. Empty if it can. */
  get failure(): string {
    return this.#listed.failure;
  }

  get digest(): string {
    return this.#listed.current.digest;
  }

  fileHas(name: string): boolean {
    return [...this.#listed.current.byHash.values()].some((principal) => principal.name === name);
  }

  /**
   * Resolves to a rejection for an unknown or expired token, and to a refusal if it may be the cluster's and no quorum
   * says. Rejects if the OIDC issuer is needed and does not answer.
   */
  async authenticate(token: string, deadline: number): Promise<Principal | Refusal | Rejection> {
    this.#refresh();
    const hash = sha256(token);
    const found =
      this.#listed.current.byHash.get(hash) ??
      (token.startsWith(clusterTokenPrefix)
        ? principalOf(await this.#cluster.find(hash, deadline), hash)
        : await this.#verifyJwt?.(token));
    if (!found) return { rejected: "it is unknown or revoked" };
    if (isRefusal(found) || "rejected" in found || this.#isLive(found)) return found;
    return { rejected: `it is that of ${found.name}, and has expired` };
  }

  /** Whether a principal that was authenticated earlier still holds, or the refusal for not knowing. */
  standing(principal: Principal): "same" | "changed" | "ended" | Refusal {
    const latest = this.#latest(principal);
    if (isRefusal(latest)) return latest;
    if (!this.#isLive(latest)) return "ended";
    return isDeepStrictEqual(latest, principal) ? "same" : "changed";
  }

  onChange(listener: () => void): void {
    this.#listed.onChange(listener);
    this.#cluster.onChange(listener);
  }

  close(): void {
    this.#listed.close();
  }

  /**
   * A token in the file works as soon as its command returns, and stops working as soon as it is revoked. Calls that
   * start in one go had all arrived before the first, so one look serves them.
   */
  #refresh(): void {
    if (this.#fresh) return;
    this.#fresh = true;
    queueMicrotask(() => {
      this.#fresh = false;
    });
    this.#listed.refresh();
  }

  #latest(principal: Principal): Principal | Refusal | undefined {
    const { sha256: hash, inCluster } = principal;
    if (hash === undefined) return principal;
    return inCluster ? principalOf(this.#cluster.peek(hash), hash) : this.#listed.current.byHash.get(hash);
  }

  #isLive(principal: Principal | undefined): boolean {
    return principal !== undefined && principal.expiry > this.#world.clock.wall();
  }
}

function principalOf({ value, refusal }: Refusable<Token | undefined>, hash: string): Principal | Refusal | undefined {
  if (!value) return refusal;
  const { name, scopes, prefix, expires } = value;
  const expiry = expires ? timestampMs(expires) : Number.POSITIVE_INFINITY;
  return { name, scopes: scopes.filter(isScope), prefix, expiry, sha256: hash, inCluster: true };
}

function load(path: string): Listed {
  const { entries, digest } = readPrincipals(path);
  const byHash = new Map<string, Principal>();
  for (const { prefix = "", expires, ...entry } of entries) {
    byHash.set(entry.sha256, { ...entry, prefix, expiry: expires ? Date.parse(expires) : Number.POSITIVE_INFINITY });
  }
  return { byHash, digest };
}
