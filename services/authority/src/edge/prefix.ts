import type { Scope } from "../identity/principal.ts";
import type { Call } from "./call.ts";

/** How a denial names a scope that the caller has, but for other keys. */
export function beyondPrefix(scope: Scope): string {
  return `${scope} beyond the token's prefix`;
}

export function requireCovered(call: Call, scope: Scope, name: string): void {
  if (!name.startsWith(call.principal.prefix)) throw call.deny(beyondPrefix(scope));
}

/** Narrows a list or a watch to what the token covers. One that lies wholly outside is denied. */
export function narrowed<Request extends { prefix: string }>(call: Call, request: Request): Request {
  const { prefix } = call.principal;
  if (prefix.startsWith(request.prefix)) return { ...request, prefix };
  requireCovered(call, "ownership:read", request.prefix);
  return request;
}
