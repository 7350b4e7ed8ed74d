export type * from "./authority.ts";
export { createAuthority } from "./create-authority.ts";
export type * from "./ports.ts";
