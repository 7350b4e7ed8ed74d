import { Code, ConnectError, type HandlerContext, type ServiceImpl } from "@connectrpc/connect";
import type { Head } from "@quorate/api/internal/v1/audit";
import type { AuditService } from "@quorate/api/v1/audit";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Clock } from "@quorate/runtime/ports";
import { refuse } from "@quorate/state";
import type { Authority, Caller } from "../logic/authority.ts";
import { SinkMonitor } from "./sink-monitor.ts";
import type { Sink } from "./sink-version.ts";

type ChainHead = Pick<Head, "generation" | "sequence" | "hash">;

export interface RelayOptions {
  /** Absent if the authority was started without a sink. */
  readonly sink: Sink | undefined;
  /** Absent with a static roster. */
  readonly authority: Pick<Authority, "view" | "known"> | undefined;
  /** The authenticated caller of the call in hand. */
  callerOf(context: HandlerContext): Caller;
  /** The edge's one way from a refusal to an error. */
  errorOf(refusal: Refusal, caller: Caller): Error;
}

const headMs = 2500;
/** History matters most when the quorum is lost, so with no leader in sight a search waits only this long. */
const leaderlessMs = 300;
const answerMs = 5000;

/** Answers the public audit calls from the sink, telling it which record the cluster holds as its newest. */
export function createRelay(options: RelayOptions, clock: Clock): ServiceImpl<typeof AuditService> {
  const { authority, callerOf, errorOf } = options;
  const monitor = options.sink && new SinkMonitor(options.sink, clock);

  const searchWaitMs = (): number => (authority?.known().leaderAddress ? headMs : leaderlessMs);

  function sinkFor(caller: Caller): Sink {
    if (options.sink) return options.sink;
    const message = "this authority has no audit sink: start it with --audit HOST:PORT";
    throw errorOf({ ...refuse("NODE_UNREACHABLE", message), retryable: false }, caller);
  }

  async function headWithin(ms: number, caller: Caller): Promise<ChainHead | undefined> {
    const view = (await authority?.view({ ...caller, deadline: Math.min(caller.deadline, clock.now() + ms) }))?.value;
    return view && { generation: view.generation, sequence: view.auditSequence, hash: view.auditHash };
  }

  function explain(error: unknown, caller: Caller): Error {
    const { code, rawMessage } = ConnectError.from(error);
    if (code === Code.InvalidArgument) return errorOf(refuse("INVALID_REQUEST", rawMessage), caller);
    if (code === Code.OutOfRange) return errorOf(refuse("REVISION_COMPACTED", rawMessage), caller);
    if (code === Code.FailedPrecondition) return errorOf(refuse("UPGRADE_NEEDED", rawMessage), caller);
    if (code === Code.ResourceExhausted) return errorOf(refuse("OVERLOADED", rawMessage), caller);
    const message =
      code === Code.DataLoss
        ? rawMessage
        : "the audit sink does not answer: check that it runs at the address given to this authority as --audit";
    return errorOf(refuse("NODE_UNREACHABLE", message), caller);
  }

  async function ask<T>(
    context: HandlerContext,
    waitMs: number,
    call: (sink: Sink, head: ChainHead | undefined, signal: AbortSignal | undefined) => Promise<{ response?: T }>,
  ): Promise<T | Record<string, never>> {
    const caller = callerOf(context);
    const sink = sinkFor(caller);
    const head = waitMs > 0 ? await headWithin(waitMs, caller) : undefined;
    try {
      return (await call(sink, head, caller.signal)).response ?? {};
    } catch (error) {
      throw explain(error, caller);
    }
  }

  return {
    listRecords: (request, context) =>
      ask(context, request.pageToken ? 0 : searchWaitMs(), (sink, head, signal) =>
        sink.list({ request, head }, { signal, timeoutMs: answerMs }),
      ),

    getVoters: (request, context) =>
      ask(context, searchWaitMs(), (sink, head, signal) =>
        sink.voters({ request, head }, { signal, timeoutMs: answerMs }),
      ),

    verifyChain: (_request, context) =>
      ask(context, headMs, async (sink, head, signal) => {
        // A long chain takes long, so a quick call first tells a silent sink from a busy one.
        await sink.list({ request: { filter: { traceId: "-" } } }, { signal, timeoutMs: answerMs });
        return sink.verify({ head }, { signal });
      }),

    async *followRecords(request, context) {
      const caller = callerOf(context);
      const sink = sinkFor(caller);
      const stream = new AbortController();
      const gone = caller.signal ?? context.signal;
      gone.throwIfAborted();
      gone.addEventListener("abort", () => stream.abort());
      monitor?.guard(stream);
      try {
        for await (const { response } of sink.follow({ request }, { signal: stream.signal })) {
          if (response) yield response;
        }
        throw new ConnectError("the sink stopped", Code.Unavailable);
      } catch (error) {
        throw explain(error, caller);
      } finally {
        stream.abort();
      }
    },
  };
}
