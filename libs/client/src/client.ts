import { AuditService } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { Authorities } from "./authorities.ts";
import { BatchStreams } from "./batch-stream.ts";
import { batchCalls } from "./batched-calls.ts";
import { Batcher } from "./batcher.ts";
import { QuorateError } from "./errors.ts";
import { createClientLeases } from "./leases/client-leases.ts";
import type { LeaseCalls } from "./leases/lease.ts";
import { type AuditCalls, createCalls, type MembershipCalls, type OwnershipCalls } from "./services.ts";

export interface ClientOptions {
  /** Authorities to try, in order. The client learns more from the members' control endpoints. */
  readonly urls: readonly string[];
  readonly token: string;
  /** PEM certificates to trust in place of the system's. */
  readonly ca?: string | Uint8Array | undefined;
  /** How long a call may try, unless it says otherwise. The default is 30 s. */
  readonly timeoutMs?: number | undefined;
}

export interface Client extends LeaseCalls {
  readonly membership: MembershipCalls;
  readonly audit: AuditCalls;
  readonly ownership: OwnershipCalls;
  /** Ends every call and watch. An idle client lets the process exit without this. */
  close(): Promise<void>;
}

/** Connects at the first call. */
export function createClient({ urls, token, ca, timeoutMs = 30_000 }: ClientOptions): Client {
  const bearer = token?.trim();
  if (!bearer || !/^[!-~]+$/.test(bearer)) {
    throw new QuorateError("UNAUTHENTICATED", "the token is empty, or is not one word of ASCII");
  }
  const authorities = new Authorities(urls, { token: bearer, ca }, async ({ calls }) => {
    const answer = await calls.transport.unary(MembershipService.method.getCaller, undefined, 2000, undefined, {});
    return answer.message.controlEndpoints;
  });
  const streams = new BatchStreams(authorities);
  const queries = new Batcher("queries", streams, authorities);
  const commands = new Batcher("commands", streams, authorities);
  const unary = createCalls(OwnershipService, authorities, timeoutMs);
  const leases = createClientLeases({ authorities, streams, unary, timeoutMs });
  return {
    membership: createCalls(MembershipService, authorities, timeoutMs),
    audit: createCalls(AuditService, authorities, timeoutMs),
    ownership: batchCalls(unary, { commands, queries }, timeoutMs),
    withLease: leases.withLease,
    acquire: leases.acquire,
    async close() {
      await Promise.all([queries.close(), commands.close(), leases.close()]);
      authorities.close();
    },
  };
}
