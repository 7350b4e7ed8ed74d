import { create } from "@bufbuild/protobuf";
import { type TokenList, TokenListSchema } from "@quorate/api/internal/v1/control";
import type { Replica } from "./replica.ts";

/** The cluster's tokens, or only their version if the asker has it. An index alone could recur after a restore. */
export function tokenList({ identity, state }: Replica, knownVersion: string): TokenList {
  const version = `${identity.clusterId}/${state.generation}/${state.tokensIndex}`;
  return create(TokenListSchema, { version, tokens: version === knownVersion ? [] : [...state.tokens.values()] });
}
