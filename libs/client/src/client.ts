/// <reference lib="esnext.disposable" preserve="true" />
import { AuditService } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { Authorities } from "./authorities.ts";
import { BatchStreams } from "./batch-stream.ts";
import { batchCalls } from "./batched-calls.ts";
import { Batcher } from "./batcher.ts";
import type { ClientEvent } from "./events.ts";
import type { GroupCalls } from "./groups/options.ts";
import { createClientLeases } from "./leases/client-leases.ts";
import type { LeaseCalls } from "./leases/lease.ts";
import { type ObservedLease, observe } from "./leases/observe.ts";
import type { CallOptions } from "./retry.ts";
import { type AuditCalls, createCalls, type MembershipCalls, type OwnershipCalls } from "./services.ts";
import { createTokenCalls, type TokenCalls } from "./token-calls.ts";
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

export interface Client extends LeaseCalls, GroupCalls, AsyncDisposable {
  readonly membership: MembershipCalls;
  readonly audit: AuditCalls;
  readonly ownership: OwnershipCalls;
  /** The tokens that the cluster keeps. `createToken` draws the secret itself, so a retry cannot lose it. */
  readonly tokens: TokenCalls;
  /** A lease's holder and value, now and after each change, or undefined while nobody holds it. It ends as a watch does. */
  observe(name: string, options?: CallOptions): AsyncIterable<ObservedLease | undefined>;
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
  const unary = createCalls(OwnershipService, authorities, timeoutMs);
  const leases = createClientLeases({ authorities, streams, unary, timeoutMs });
  const client: Client = {
    membership: createCalls(MembershipService, authorities, timeoutMs),
    audit: createCalls(AuditService, authorities, timeoutMs),
    ownership: batchCalls(unary, { commands, queries }, timeoutMs),
    tokens: createTokenCalls(authorities, timeoutMs),
    withLease: leases.withLease,
    withPermit: leases.withPermit,
    acquire: leases.acquire,
    group: leases.group,
    observe: (name, callOptions) => observe(unary, name, callOptions),
    async close() {
      await Promise.all([queries.close(), commands.close(), leases.close()]);
      authorities.close();
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
  return client;
}
