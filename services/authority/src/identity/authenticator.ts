import { isDeepStrictEqual } from "node:util";
import { Reloading } from "@quorate/runtime";
import type { World } from "@quorate/runtime/ports";
import type { VerifyJwt } from "./oidc.ts";
import type { Principal } from "./principal.ts";
import { principalsPath, readPrincipals, sha256 } from "./principals-file.ts";

interface Listed {
  readonly byHash: ReadonlyMap<string, Principal>;
  readonly digest: string;
}

/** The one identity store: the principals file, and an OIDC issuer if there is one. */
export class Authenticator {
  readonly #listed: Reloading<Listed>;
  readonly #verifyJwt: VerifyJwt | undefined;
  readonly #world: Pick<World, "clock" | "log">;

  constructor(credentials: string, verifyJwt: VerifyJwt | undefined, world: Pick<World, "clock" | "log">) {
    const path = principalsPath(credentials);
    this.#listed = new Reloading("principals", [path], () => load(path), world.log);
    this.#verifyJwt = verifyJwt;
    this.#world = world;
  }

  get digest(): string {
    return this.#listed.current.digest;
  }

  /** Resolves to nothing for an unknown or expired token. Rejects if the OIDC issuer is needed and does not answer. */
  async authenticate(token: string): Promise<Principal | undefined> {
    // A token works as soon as its command returns, and stops working as soon as it is revoked.
    this.#listed.refresh();
    const principal = this.#listed.current.byHash.get(sha256(token)) ?? (await this.#verifyJwt?.(token));
    return principal && this.standing(principal) !== "ended" ? principal : undefined;
  }

  /** Whether a principal that was authenticated earlier still holds. */
  standing(principal: Principal): "same" | "changed" | "ended" {
    const latest = principal.sha256 ? this.#listed.current.byHash.get(principal.sha256) : principal;
    if (latest === undefined || latest.expiry <= this.#world.clock.wall()) return "ended";
    return isDeepStrictEqual(latest, principal) ? "same" : "changed";
  }

  onChange(listener: () => void): void {
    this.#listed.onChange(listener);
  }

  close(): void {
    this.#listed.close();
  }
}

function load(path: string): Listed {
  const { entries, digest } = readPrincipals(path);
  const byHash = new Map<string, Principal>();
  for (const { prefix = "", expires, ...entry } of entries) {
    byHash.set(entry.sha256, { ...entry, prefix, expiry: expires ? Date.parse(expires) : Number.POSITIVE_INFINITY });
  }
  return { byHash, digest };
}
