import { Code, ConnectError, type HandlerContext, type ServiceImpl } from "@connectrpc/connect";
import type { AuditService, Filter } from "@quorate/api/v1/audit";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import type { Clock } from "@quorate/runtime/ports";
import { checkVersion, epochPast, refuse } from "@quorate/state";
import type { Authority, Caller, Refusable } from "../logic/authority.ts";
import type { ChainHead } from "../logic/ports.ts";
import { headOf } from "../logic/status.ts";
import type { SinkMonitor } from "./sink-monitor.ts";
import type { Sink } from "./sink-version.ts";

interface Asking {
  readonly sink: Sink;
  readonly head: ChainHead | undefined;
  /** Why there is no head. */
  readonly refusal: Refusal | undefined;
  readonly signal: AbortSignal | undefined;
}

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
export function createRelay(
  options: RelayOptions,
  monitor: SinkMonitor | undefined,
  clock: Clock,
): ServiceImpl<typeof AuditService> {
  const { authority, callerOf, errorOf } = options;

  const searchWaitMs = (): number => (authority?.known().leaderAddress ? headMs : leaderlessMs);

  function sinkFor(caller: Caller): Sink {
    if (options.sink) return options.sink;
    const message = "this authority has no audit sink: start it with --audit HOST:PORT";
    throw errorOf({ ...refuse("NODE_UNREACHABLE", message), retryable: false }, caller);
  }

  /** A sink of cluster version 1 would ignore these fields. */
  async function checkFilter(filter: Filter | undefined, caller: Caller): Promise<void> {
    if (!authority || !(filter?.subject || filter?.votersChanged) || authority.known().clusterVersion > 1) return;
    // This authority may have just started, and not know the version.
    const { refusal } = await headWithin(headMs, caller);
    const tooNew = checkVersion("a search by subject or by change of voters", 2, authority.known().clusterVersion);
    if (tooNew) throw errorOf(refusal ?? tooNew, caller);
  }

  async function headWithin(ms: number, caller: Caller): Promise<Partial<Refusable<ChainHead>>> {
    if (!authority || ms === 0) return {};
    const { value, refusal } = await authority.view({
      ...caller,
      deadline: Math.min(caller.deadline, clock.now() + ms),
    });
    return value ? { value: headOf(value) } : { refusal };
  }

  function explain(error: unknown, caller: Caller, head?: ChainHead): Error {
    const { code, rawMessage } = ConnectError.from(error);
    if (code === Code.InvalidArgument) return errorOf(refuse("INVALID_REQUEST", rawMessage), caller);
    if (code === Code.OutOfRange) return errorOf(refuse("REVISION_COMPACTED", rawMessage), caller);
    if (code === Code.FailedPrecondition) return errorOf(refuse("UPGRADE_NEEDED", rawMessage), caller);
    if (code === Code.ResourceExhausted) return errorOf(refuse("OVERLOADED", rawMessage), caller);
    const message = code === Code.DataLoss || !monitor ? rawMessage : monitor.unanswered(head).problem;
    return errorOf(refuse("NODE_UNREACHABLE", message), caller);
  }

  async function ask<T>(
    context: HandlerContext,
    waitMs: number,
    call: (asking: Asking) => Promise<T | undefined>,
  ): Promise<T | Record<string, never>> {
    const caller = callerOf(context);
    const sink = sinkFor(caller);
    const { value: head, refusal } = await headWithin(waitMs, caller);
    try {
      return (await call({ sink, head, refusal, signal: caller.signal })) ?? {};
    } catch (error) {
      throw explain(error, caller, head);
    }
  }

  return {
    async listRecords(request, context) {
      await checkFilter(request.filter, callerOf(context));
      return ask(context, request.pageToken ? 0 : searchWaitMs(), async ({ sink, head, refusal, signal }) => {
        const { response, description } = await sink.list({ request, head }, { signal, timeoutMs: answerMs });
        if (!response || !description || request.pageToken) return response;
        const auditSink = monitor?.heard(description, head);
        if (auditSink && refusal?.reason === Reason.CLUSTER_LOST)
          auditSink.problem ||= `nothing is being recorded: ${refusal.message}`;
        return { ...response, auditSink };
      });
    },

    getVoters: (request, context) =>
      ask(context, searchWaitMs(), async ({ sink, head, signal }) => {
        return (await sink.voters({ request, head }, { signal, timeoutMs: answerMs })).response;
      }),

    verifyChain: (request, context) =>
      ask(context, headMs, async ({ sink, head, refusal, signal }) => {
        // A long chain takes long, so a quick call first tells a silent sink from a busy one.
        await sink.list({ request: { filter: { traceId: "-" } } }, { signal, timeoutMs: answerMs });
        const { response } = await sink.verify({ request, head }, { signal });
        if (!response || !authority || refusal?.reason !== Reason.CLUSTER_LOST) return response;
        if (response.setAsideClusterIds.includes(response.clusterId)) return response;
        // Nodes whose generation fell are not asked for a head, so the sink has seen nothing wrong.
        const problem = [response.problem, refusal.message].filter(Boolean).join("; ");
        return { ...response, intact: false, problem, minEpoch: epochPast(authority.known().generation) };
      }),

    async *followRecords(request, context) {
      const caller = callerOf(context);
      const sink = sinkFor(caller);
      await checkFilter(request.filter, caller);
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
