import { create } from "@bufbuild/protobuf";
import { AcquireLeaseRequestSchema, type Command, type Query, type Result } from "@quorate/api/v1/ownership";
import { fail, type Item } from "./batch.ts";
import type { Batcher } from "./batcher.ts";
import { canceled, fromRefusal, QuorateError } from "./errors.ts";
import type { CallOptions } from "./retry.ts";
import type { OwnershipCalls } from "./services.ts";

// A value that cannot be encoded would break the stream for every caller. Whatever fails these checks travels as a
// unary call instead, and gets its refusal alone.
function isText(value: unknown): value is string {
  return typeof value === "string" && value.length <= 512;
}

function isEpoch(value: unknown): value is bigint {
  return typeof value === "bigint" && BigInt.asUintN(64, value) === value;
}

function isExpectation(value: unknown): boolean {
  return value === undefined || isEpoch(value);
}

function isTtl(ttl: { seconds?: unknown; nanos?: unknown } | undefined): boolean {
  const { seconds = 0n, nanos = 0 } = ttl ?? {};
  return isEpoch(seconds) && seconds < 2n ** 32n && typeof nanos === "number" && (nanos | 0) === nanos;
}

function found<T>(value: T | undefined, problem: string, name: string): T {
  if (value === undefined) throw new QuorateError("UNKNOWN_KEY", `${problem} ${JSON.stringify(name)}`);
  return value;
}

/**
 * Sends single-key calls through the batchers, and the rest as they are. This is the hot path, so messages are
 * literals: `create` would cost more than the rest of the call.
 */
export function batchCalls(
  unary: OwnershipCalls,
  commands: Batcher,
  queries: Batcher,
  defaultMs: number,
): OwnershipCalls {
  function submit(batcher: Batcher, message: object, chars: number, options?: CallOptions): Promise<Result> {
    const deadline = performance.now() + (options?.timeoutMs ?? defaultMs);
    const signal = options?.signal;
    let abort: (() => void) | undefined;
    const result = new Promise<Result>((resolve, reject) => {
      if (signal?.aborted) throw canceled(signal.reason);
      const item: Item = {
        message,
        bytes: 3 * chars + 48,
        deadline,
        resolve,
        reject,
        settled: false,
        batch: undefined,
      };
      batcher.add(item);
      if (!signal) return;
      abort = () => fail(item, canceled(signal.reason));
      signal.addEventListener("abort", abort);
    });
    return signal ? result.finally(() => abort && signal.removeEventListener("abort", abort)) : result;
  }

  function write<T>(
    kind: Command["kind"],
    chars: number,
    options: CallOptions | undefined,
    shape: (result: Result) => T,
  ): Promise<T> {
    const command: Command = { $typeName: "quorate.v1.Command", kind };
    return submit(commands, command, chars, options).then((result) => shape(accepted(result)));
  }

  function read<T>(
    kind: "key" | "lease",
    value: string,
    options: CallOptions | undefined,
    shape: (result: Result) => T,
  ): Promise<T> {
    const query: Query = { $typeName: "quorate.v1.Query", kind: { case: kind, value } };
    return submit(queries, query, value.length, options).then((result) => shape(accepted(result)));
  }

  return {
    ...unary,
    assignKey(request, options) {
      const { key, home } = request;
      if (!plain(request, options) || !isText(key) || !isText(home)) return unary.assignKey(request, options);
      const value = { $typeName: "quorate.v1.AssignKeyRequest", key, home, idempotencyKey } as const;
      return write({ case: "assign", value }, key.length + home.length, options, ({ ownership, created }) => ({
        $typeName: "quorate.v1.AssignKeyResponse",
        ownership,
        created,
      }));
    },
    transferKey(request, options) {
      const { key, home, expectedEpoch } = request;
      if (!plain(request, options) || !isText(key) || !isText(home) || !isExpectation(expectedEpoch)) {
        return unary.transferKey(request, options);
      }
      const value = { $typeName: "quorate.v1.TransferKeyRequest", key, home, expectedEpoch, idempotencyKey } as const;
      return write({ case: "transfer", value }, key.length + home.length, options, ({ ownership }) => ({
        $typeName: "quorate.v1.TransferKeyResponse",
        ownership,
      }));
    },
    advanceKey(request, options) {
      const { key, expectedEpoch } = request;
      if (!plain(request, options) || !isText(key) || !isExpectation(expectedEpoch))
        return unary.advanceKey(request, options);
      const value = { $typeName: "quorate.v1.AdvanceKeyRequest", key, expectedEpoch, idempotencyKey } as const;
      return write({ case: "advance", value }, key.length, options, ({ ownership }) => ({
        $typeName: "quorate.v1.AdvanceKeyResponse",
        ownership,
      }));
    },
    forgetKey(request, options) {
      const { key, expectedEpoch } = request;
      if (!plain(request, options) || !isText(key) || !isExpectation(expectedEpoch))
        return unary.forgetKey(request, options);
      const value = { $typeName: "quorate.v1.ForgetKeyRequest", key, expectedEpoch, idempotencyKey } as const;
      return write({ case: "forget", value }, key.length, options, ({ ownership }) => ({
        $typeName: "quorate.v1.ForgetKeyResponse",
        ownership,
      }));
    },
    acquireLease(request, options) {
      const { name, holder, ttl, wait } = request;
      if (!plain(request, options) || wait || !isText(name) || !isText(holder) || !isTtl(ttl)) {
        return unary.acquireLease(request, options);
      }
      const value = create(AcquireLeaseRequestSchema, { name, holder, ttl });
      return write({ case: "acquire", value }, name.length + holder.length, options, ({ lease }) => ({
        $typeName: "quorate.v1.AcquireLeaseResponse",
        lease,
        waited: false,
      }));
    },
    renewLease(request, options) {
      const { name, epoch } = request;
      if (!plain(request, options) || !isText(name) || !isEpoch(epoch)) return unary.renewLease(request, options);
      const value = { $typeName: "quorate.v1.RenewLeaseRequest", name, epoch, idempotencyKey } as const;
      return write({ case: "renew", value }, name.length, options, ({ lease }) => ({
        $typeName: "quorate.v1.RenewLeaseResponse",
        lease,
      }));
    },
    releaseLease(request, options) {
      const { name, epoch } = request;
      if (!plain(request, options) || !isText(name) || !isEpoch(epoch)) return unary.releaseLease(request, options);
      const value = { $typeName: "quorate.v1.ReleaseLeaseRequest", name, epoch, idempotencyKey } as const;
      return write({ case: "release", value }, name.length, options, ({ lease }) => ({
        $typeName: "quorate.v1.ReleaseLeaseResponse",
        lease,
      }));
    },
    getKey(request, options) {
      const { key, stale } = request;
      if (stale || options?.headers || !isText(key)) return unary.getKey(request, options);
      return read("key", key, options, ({ ownership }) => ({
        $typeName: "quorate.v1.GetKeyResponse",
        ownership: found(ownership, "there is no key", key),
      }));
    },
    checkKey(request, options) {
      const { key, epoch } = request;
      if (options?.headers || !isText(key) || !isEpoch(epoch)) return unary.checkKey(request, options);
      return read("key", key, options, ({ ownership }) => ({
        $typeName: "quorate.v1.CheckKeyResponse",
        current: ownership?.epoch === epoch,
        ownership,
      }));
    },
    getLease(request, options) {
      const { name, stale } = request;
      if (stale || options?.headers || !isText(name)) return unary.getLease(request, options);
      return read("lease", name, options, ({ lease }) => ({
        $typeName: "quorate.v1.GetLeaseResponse",
        lease: found(lease, "nobody holds the lease", name),
      }));
    },
    checkLease(request, options) {
      const { name, epoch } = request;
      if (options?.headers || !isText(name) || !isEpoch(epoch)) return unary.checkLease(request, options);
      return read("lease", name, options, ({ lease }) => ({
        $typeName: "quorate.v1.CheckLeaseResponse",
        current: lease?.epoch === epoch,
        lease,
      }));
    },
  };
}

/** The session makes a batched command take effect once, so it carries no key. */
const idempotencyKey = "";

/** A batch has no room for one caller's own key or headers. */
function plain(request: { idempotencyKey?: string }, options: CallOptions | undefined): boolean {
  return !request.idempotencyKey && !options?.headers;
}

function accepted(result: Result): Result {
  if (result.refusal) throw fromRefusal(result.refusal);
  return result;
}
