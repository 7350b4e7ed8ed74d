import type {
  DescMessage,
  DescMethodServerStreaming,
  DescMethodUnary,
  DescService,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { makeAnyClient } from "@connectrpc/connect";
import { AuditService } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import type { Authorities } from "./authorities.ts";
import type { CallOptions } from "./retry.ts";
import { callUnary } from "./unary.ts";
import { type Advance, callStreaming } from "./watch.ts";

/** A service's unary and server-streaming RPCs, with the generated requests and responses. */
export type Calls<S extends DescService> = {
  readonly [Name in Exclude<keyof S["method"], "execute">]: S["method"][Name] extends DescMethodUnary<infer I, infer O>
    ? (request: MessageInitShape<I>, options?: CallOptions) => Promise<MessageShape<O>>
    : S["method"][Name] extends DescMethodServerStreaming<infer I, infer O>
      ? (request: MessageInitShape<I>, options?: CallOptions) => AsyncIterable<MessageShape<O>>
      : never;
};

export type MembershipCalls = Calls<typeof MembershipService>;
export type AuditCalls = Calls<typeof AuditService>;
export type OwnershipCalls = Calls<typeof OwnershipService>;

/** 24 days. Given much more, or Infinity, a timer fires at once. */
const longestMs = 24 * 86_400_000;

function resuming<I extends DescMessage, O extends DescMessage>(
  method: DescMethodServerStreaming<I, O>,
  advance: Advance<I, O>,
): [object, Advance<DescMessage, DescMessage>] {
  return [method, advance as Advance<DescMessage, DescMessage>];
}

const watches = new Map([
  resuming(OwnershipService.method.watch, (request, { revision }) => {
    request.afterRevision = revision;
  }),
  resuming(AuditService.method.followRecords, (request, { cursor }) => {
    request.cursor = cursor;
  }),
  resuming(MembershipService.method.watchStatus, (request, { status }) => {
    // A stale status may be behind what was already seen, or show a version that never commits.
    if (status && !status.stale) request.afterVersion = status.rosterVersion;
  }),
]);

export function createCalls<S extends DescService>(service: S, authorities: Authorities, defaultMs: number): Calls<S> {
  const timed = (options?: CallOptions) => ({
    ...options,
    timeoutMs: Math.min(options?.timeoutMs ?? defaultMs, longestMs),
  });
  return makeAnyClient(service, (method) => {
    switch (method.methodKind) {
      case "unary":
        return (request, options) => callUnary(authorities, method, request, timed(options));
      case "server_streaming":
        return (request, options) => callStreaming(authorities, method, request, timed(options), watches.get(method));
      default:
        return null;
    }
  }) as Calls<S>;
}
