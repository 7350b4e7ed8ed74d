export type { OidcSettings } from "./identity/oidc.ts";
export { type AuthoritySettings, serveAuthority } from "./serve.ts";
