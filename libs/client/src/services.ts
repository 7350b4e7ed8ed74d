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
import { filterOf } from "@quorate/state";
import type { Authorities } from "./authorities.ts";
import { download } from "./download.ts";
import type { CallOptions } from "./retry.ts";
import { callUnary } from "./unary.ts";
import { type WatchKind, watch } from "./watch.ts";
import { WatchPacing } from "./watch-pacing.ts";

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
  kind: WatchKind<I, O>,
): [object, WatchKind<DescMessage, DescMessage>] {
  return [kind.method, kind];
}

const watches = new Map([
  resuming({
    method: OwnershipService.method.watch,
    advance(request, { revision }) {
      request.afterRevision = revision;
    },
    narrow(request, page) {
      if (request.name || request.kinds.length > 0) page.events = page.events.filter(filterOf(request).matches);
    },
  }),
  resuming({
    method: OwnershipService.method.observeLease,
    advance(request, { revision }) {
      request.afterRevision = revision;
    },
  }),
  resuming({
    method: AuditService.method.followRecords,
    advance(request, { cursor }) {
      request.cursor = cursor;
    },
  }),
  resuming({
    method: MembershipService.method.watchStatus,
    advance(request, { status }) {
      // A stale status may be behind what was already seen, or show a version that never commits.
      if (status && !status.stale) request.afterVersion = status.rosterVersion;
    },
    isStale: ({ status }) => status?.stale === true,
  }),
]);

export function createCalls<S extends DescService>(service: S, authorities: Authorities, defaultMs: number): Calls<S> {
  const timed = (options?: CallOptions) => ({
    ...options,
    timeoutMs: Math.min(options?.timeoutMs ?? defaultMs, longestMs),
  });
  const pacing = new WatchPacing();
  return makeAnyClient(service, (method) => {
    switch (method.methodKind) {
      case "unary":
        return (request, options) => callUnary(authorities, method, request, timed(options));
      case "server_streaming": {
        const kind = watches.get(method);
        if (kind) return (request, options) => watch(authorities, pacing, kind, request, timed(options));
        return (request, options) => download(authorities, method, request, timed(options));
      }
      default:
        return null;
    }
  }) as Calls<S>;
}
