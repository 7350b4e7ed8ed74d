import { TokenService } from "@quorate/api/v1/tokens";
import type { Authorities } from "./authorities.ts";
import { drawSecret } from "./secrets.ts";
import { type Calls, createCalls } from "./services.ts";

export type TokenCalls = Calls<typeof TokenService>;

export function createTokenCalls(authorities: Authorities, defaultMs: number): TokenCalls {
  const calls = createCalls(TokenService, authorities, defaultMs);
  return {
    ...calls,
    // Drawn here, the secret is the same in every attempt, and outlives a lost answer.
    async createToken(request, options) {
      if (request?.sha256) return calls.createToken(request, options);
      const { secret, sha256 } = drawSecret();
      const response = await calls.createToken({ ...request, sha256 }, options);
      return { ...response, token: response.receipt ? secret : "" };
    },
  };
}
