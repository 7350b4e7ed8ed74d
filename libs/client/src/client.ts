/// <reference lib="esnext.disposable" preserve="true" />
import { AuditService } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { Authorities } from "./authorities.ts";
import { BatchStreams } from "./batch-stream.ts";
import { batchCalls } from "./batched-calls.ts";
import { Batcher } from "./batcher.ts";
import type { ClientEvent } from "./events.ts";
import { type HeldLease, type LeaseOptions, withLease } from "./lease.ts";
import { type AuditCalls, createCalls, type MembershipCalls, type OwnershipCalls } from "./services.ts";
import { type TokenSource, Tokens } from "./tokens.ts";

export interface ClientOptions {
  /** Authorities to try, in order. */
  readonly urls: readonly string[];
  /** The bearer token, or a function that gives the current one. It is asked often, so it should keep what it fetches. */
  readonly token: TokenSource;
  /** Whether to learn more authorities from the members' control endpoints, which is the default. */
  readonly discover?: boolean | undefined;
  /** Told of retries and failovers. What it throws is ignored. */
  readonly onEvent?: ((event: ClientEvent) => unknown) | undefined;
  /** PEM certificates to trust in place of the system's. */
  readonly ca?: string | Uint8Array | undefined;
  /** How long a call may try, unless it says otherwise. The default is 30 s. */
  readonly timeoutMs?: number | undefined;
}

export interface Client extends AsyncDisposable {
  readonly membership: MembershipCalls;
  readonly audit: AuditCalls;
  readonly ownership: OwnershipCalls;
  /**
   * Takes the lease, runs `work` while renewing it, and releases it. If the lease cannot be kept, the signal aborts
   * before anyone else can be granted it, and this throws LEASE_LOST once `work` has returned.
   */
  withLease<T>(name: string, options: LeaseOptions, work: (lease: HeldLease) => T | Promise<T>): Promise<T>;
  /** Ends every call and watch. An idle client lets the process exit without this. */
  close(): Promise<void>;
}

/** Connects at the first call. */
export function createClient(options: ClientOptions): Client {
  const { urls, token, ca, onEvent, discover = true, timeoutMs = 30_000 } = options;
  const authorities = new Authorities(urls, {
    tokens: new Tokens(token),
    ca,
    onEvent,
    askForEndpoints: discover ? async ({ calls }) => (await calls.getCaller(2000)).controlEndpoints : undefined,
  });
  const streams = new BatchStreams(authorities);
  const queries = new Batcher("queries", streams, authorities);
  const commands = new Batcher("commands", streams, authorities);
  // A queue of its own, so that no backlog of other calls can cost a lease.
  const renewals = new Batcher("commands", streams, authorities);
  const unary = createCalls(OwnershipService, authorities, timeoutMs);
  const leaseCalls = batchCalls(unary, renewals, queries, timeoutMs);
  const client: Client = {
    membership: createCalls(MembershipService, authorities, timeoutMs),
    audit: createCalls(AuditService, authorities, timeoutMs),
    ownership: batchCalls(unary, commands, queries, timeoutMs),
    withLease: (name, options, work) => withLease(leaseCalls, authorities.closed, name, options, work),
    async close() {
      await Promise.all([queries.close(), commands.close(), renewals.close()]);
      authorities.close();
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
  return client;
}
