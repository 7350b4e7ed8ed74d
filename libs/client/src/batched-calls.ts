import { clone, create, type DescMessage, type Message } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import type { Result } from "@quorate/api/v1/ownership";
import { isRefusal } from "@quorate/state";
import {
  commandOf,
  mapOperations,
  type Operation,
  type OperationName,
  type QueryOperation,
  queryOf,
  responseOf,
  weighCommand,
} from "@quorate/state/operations";
import { fail, type Item } from "./batch.ts";
import type { Batcher } from "./batcher.ts";
import { detached } from "./bytes.ts";
import { encodedSize } from "./encoded-size.ts";
import { canceled, fromRefusal, StreamRefused } from "./errors.ts";
import { onAbort } from "./on-abort.ts";
import type { CallOptions } from "./retry.ts";
import type { OwnershipCalls } from "./services.ts";
import { activeTraceparent } from "./trace-context.ts";
import { wrongFieldIn } from "./wrong-field.ts";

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
    operation: Operation,
    request: Message,
    size: number,
    deadline: number,
    signal?: AbortSignal,
  ): Promise<Result> {
    const traceparent = untraced ? undefined : activeTraceparent(true);
    const command = "command" in operation ? commandOf(operation, request) : undefined;
    const message = command ?? queryOf(operation as QueryOperation, request);
    const weight = command ? weighCommand(command) : 1;
    const bytes = size + 8;
    let forget: (() => void) | undefined;
    const result = new Promise<Result>((resolve, reject) => {
      if (signal?.aborted) throw canceled(signal.reason);
      const item: Item = {
        message,
        bytes,
        weight,
        deadline,
        traceparent,
        resolve,
        reject,
        settled: false,
        batch: undefined,
      };
      (command ? commands : queries).add(item);
      if (signal) forget = onAbort(signal, () => fail(item, canceled(signal.reason)));
    });
    return signal ? result.finally(() => forget?.()) : result;
  }

  /** A request that cannot be encoded travels as a unary call too, and gets its refusal alone. */
  function batched(operation: Operation, name: OperationName): Call {
    const { input } = operation.method;
    const shares = claimsWait && name === "claimLease";
    const call: Call = (init, options) => {
      const copy = wrongFieldIn(input, init, options) ? undefined : copyOf(input, init);
      const bytes = encodedSize(input, copy);
      if (!copy || bytes > maxItemBytes || (!shares && needsOwnCall(operation, copy, options))) {
        return (unary[name] as Call)(init, options);
      }
      const request = detached(input, copy);
      const deadline = performance.now() + (options?.timeoutMs ?? defaultMs);
      const again = (by: Call): Promise<Message> =>
        by({ ...request }, { ...options, timeoutMs: deadline - performance.now() });
      return submit(operation, request, bytes, deadline, options?.signal).then(
        (answer) => {
          const response = responseOf(operation, answer, request);
          if (!isRefusal(response)) return response;
          // The answer to its batch was full of other values.
          if (response.reason === Reason.OVERLOADED && "query" in operation) return again(call);
          // To an older authority it is only an empty command. Asked alone, that one says that it lacks the call.
          if (response.reason === Reason.INVALID_REQUEST && operation.version > 1 && !shares) {
            return again(unary[name] as Call);
          }
          throw fromRefusal(response);
        },
        (error: unknown) => {
          if (error instanceof StreamRefused) return again(unary[name] as Call);
          throw error;
        },
      );
    };
    return call;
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
