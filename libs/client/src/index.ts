export { type Client, type ClientOptions, createClient } from "./client.ts";
export { codeOf, type ErrorReason, QuorateError } from "./errors.ts";
export type { CallOptions } from "./retry.ts";
export type { AuditCalls, MembershipCalls, OwnershipCalls } from "./services.ts";
