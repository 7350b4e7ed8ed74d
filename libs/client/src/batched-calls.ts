import { clone, create, type DescMessage, type Message } from "@bufbuild/protobuf";
import type { Result } from "@quorate/api/v1/ownership";
import { isRefusal } from "@quorate/state";
import {
  commandOf,
  mapOperations,
  type Operation,
  type OperationName,
  queryOf,
  responseOf,
} from "@quorate/state/operations";
import { fail, type Item } from "./batch.ts";
import type { Batcher } from "./batcher.ts";
import { encodedSize } from "./encoded-size.ts";
import { canceled, fromRefusal, StreamRefused } from "./errors.ts";
import { onAbort } from "./on-abort.ts";
import type { CallOptions } from "./retry.ts";
import type { OwnershipCalls } from "./services.ts";
import { activeTraceparent } from "./trace-context.ts";

type Call = (request: Record<string, unknown>, options?: CallOptions) => Promise<Message>;

/** A larger request is worth a call of its own. */
const maxItemBytes = 64 * 1024;

export interface Batchers {
  readonly commands: Batcher;
  readonly queries: Batcher;
  /** A claim that waits is batched too, since its caller listens for the stream's news. */
  readonly claimsWait?: boolean;
  /** The calls come from timers, which inherit the span of whoever happened to set them. */
  readonly untraced?: boolean;
}

/** Sends each operation through a batcher where it can, and the other calls as they are. */
export function batchCalls(
  unary: OwnershipCalls,
  { commands, queries, claimsWait, untraced }: Batchers,
  defaultMs: number,
): OwnershipCalls {
  function submit(
    batcher: Batcher,
    message: object,
    bytes: number,
    deadline: number,
    signal?: AbortSignal,
  ): Promise<Result> {
    const traceparent = untraced ? undefined : activeTraceparent(true);
    let forget: (() => void) | undefined;
    const result = new Promise<Result>((resolve, reject) => {
      if (signal?.aborted) throw canceled(signal.reason);
      const item: Item = { message, bytes, deadline, traceparent, resolve, reject, settled: false, batch: undefined };
      batcher.add(item);
      if (signal) forget = onAbort(signal, () => fail(item, canceled(signal.reason)));
    });
    return signal ? result.finally(() => forget?.()) : result;
  }

  /** A request that cannot be encoded travels as a unary call too, and gets its refusal alone. */
  function batched(operation: Operation, name: OperationName): Call {
    const { input } = operation.method;
    const shares = claimsWait && name === "claimLease";
    return (init, options) => {
      const request = copyOf(input, init);
      const bytes = encodedSize(input, request);
      if (!request || bytes > maxItemBytes || (!shares && needsOwnCall(operation, request, options))) {
        return (unary[name] as Call)(init, options);
      }
      const deadline = performance.now() + (options?.timeoutMs ?? defaultMs);
      const result =
        "command" in operation
          ? submit(commands, commandOf(operation, request), bytes + 8, deadline, options?.signal)
          : submit(queries, queryOf(operation, request), bytes + 8, deadline, options?.signal);
      return result.then(
        (answer) => {
          const response = responseOf(operation, answer, request);
          if (isRefusal(response)) throw fromRefusal(response);
          return response;
        },
        (error: unknown) => {
          if (!(error instanceof StreamRefused)) throw error;
          return (unary[name] as Call)({ ...request }, { ...options, timeoutMs: deadline - performance.now() });
        },
      );
    };
  }

  return { ...unary, ...(mapOperations(batched) as Pick<OwnershipCalls, OperationName>) };
}

/** A copy, because the caller may change its object before the batch leaves. */
function copyOf(schema: DescMessage, init: Record<string, unknown>): Message | undefined {
  try {
    const request = create(schema, init);
    return request === init ? clone(schema, request) : request;
  } catch {
    return undefined;
  }
}

/** A batch has no room for one caller's own headers, and its session stands in for idempotency keys. */
function needsOwnCall(operation: Operation, request: Message, options: CallOptions | undefined): boolean {
  const keyed = "idempotencyKey" in request && request.idempotencyKey !== "";
  return keyed || options?.headers !== undefined || operation.needsOwnCall?.(request) === true;
}
