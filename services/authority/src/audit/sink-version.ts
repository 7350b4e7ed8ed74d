import { type Client, Code, ConnectError } from "@connectrpc/connect";
import type { SinkService } from "@quorate/api/internal/v1/audit";
import { describeOutdated, maxVersionOf } from "@quorate/state";

export type Sink = Client<typeof SinkService>;

const answerMs = 3000;

/**
 * A sink that cannot follow the cluster's version is sent nothing, and its stale history is not passed on.
 * It may have been replaced since the last call, so each call asks first.
 */
export function onlyIfCurrent(sink: Sink, clusterVersion: () => number): Sink {
  async function check(signal: AbortSignal | undefined): Promise<void> {
    const needed = clusterVersion();
    if (needed === 1) return;
    const supported = await sink.describe({}, { signal, timeoutMs: answerMs }).then(maxVersionOf, (error: unknown) => {
      if (ConnectError.from(error).code === Code.Unimplemented) return 1;
      throw error;
    });
    if (supported >= needed) return;
    throw new ConnectError(describeOutdated("the audit sink", supported, needed), Code.FailedPrecondition);
  }
  return {
    describe: sink.describe,
    report: (request, options) => check(options?.signal).then(() => sink.report(request, options)),
    list: (request, options) => check(options?.signal).then(() => sink.list(request, options)),
    voters: (request, options) => check(options?.signal).then(() => sink.voters(request, options)),
    verify: (request, options) => check(options?.signal).then(() => sink.verify(request, options)),
    async *follow(request, options) {
      await check(options?.signal);
      yield* sink.follow(request, options);
    },
  };
}
