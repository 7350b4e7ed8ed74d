export const scopes = [
  "administration:read",
  "administration:write",
  "ownership:read",
  "ownership:write",
  "membership:join",
] as const;
export type Scope = (typeof scopes)[number];

/** The actor of a call with no valid token. No token may have this name. */
export const anonymous = "anonymous";

export function isScope(text: string): text is Scope {
  return (scopes as readonly string[]).includes(text);
}
