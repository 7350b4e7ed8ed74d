import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Change, StoredToken } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { ApplyContext } from "./context.ts";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";

/** The leader asks this, one change at a time: tokens are not in the roster, so its compare-and-set does not cover them. */
export function checkTokens({ tokens }: State, { newToken, revokedToken }: Change): Refusal | undefined {
  if (revokedToken && !tokens.has(revokedToken)) {
    const advice = "see `quorate token list`, or give --credentials for a token in the principals file";
    return refuse("UNKNOWN_TOKEN", `the cluster has no token named ${revokedToken}: ${advice}`);
  }
  if (!newToken?.token) return undefined;
  const { name } = newToken.token;
  if (tokens.has(name)) {
    return refuse("DUPLICATE_TOKEN", `a token named ${name} exists: choose another name, or revoke it first`);
  }
  if ([...tokens.values()].some(({ sha256 }) => sha256 === newToken.sha256)) {
    return refuse("DUPLICATE_TOKEN", "another token has that secret: draw a new one");
  }
  if (tokens.size < limits.tokens) return undefined;
  return refuse("LIMIT_EXCEEDED", `the limit of ${limits.tokens} tokens is reached: revoke some, expired ones first`);
}

export function changeTokens({ state, index }: ApplyContext, { newToken, revokedToken, origin, timeMs }: Change): void {
  if (newToken?.token) {
    const token = { ...newToken.token, created: timestampFromMs(Number(timeMs)), creator: origin?.actor ?? "" };
    addToken(state, { ...newToken, token });
  }
  if (revokedToken) state.tokens.delete(revokedToken);
  if (newToken || revokedToken) state.tokensIndex = index;
}

export function addToken(state: State, stored: StoredToken): void {
  state.tokens.set(stored.token?.name ?? "", stored);
}
