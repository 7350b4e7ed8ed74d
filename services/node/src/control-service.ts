import { Code, ConnectError, type ServiceImpl } from "@connectrpc/connect";
import type { ControlService } from "@quorate/api/internal/v1/control";
import { RefusalSchema } from "@quorate/api/v1/errors";
import { refuse } from "@quorate/state";
import { admissionOf, checkAdmission } from "./admission.ts";
import { ControlStream } from "./control-stream.ts";
import type { Node } from "./logic/ports.ts";
import type { OpenStreams } from "./streams.ts";

/** Well under the 4 MiB that gRPC clients accept by default, since the authority passes the pieces on. */
const backupPieceBytes = 1024 * 1024;

export function createControlService(
  started: Promise<Pick<Node, "admit" | "call" | "subscribe" | "backup">>,
  streams: OpenStreams,
): ServiceImpl<typeof ControlService> {
  return {
    async *control(requests, context) {
      const { signal } = context;
      const node = await started;
      const admission = admissionOf(node, context);
      checkAdmission(admission);
      const stream = new ControlStream(node);
      const ended = streams.add(() => stream.finish());
      // The signal also aborts once the response is complete.
      signal.addEventListener("abort", ended);
      if (signal.aborted) ended();
      void stream.serve(requests);
      // An upgrade sends a notice, so an authority that cannot follow it is stopped here.
      yield* stream.outgoing(() => checkAdmission(admission));
    },

    async *backup(_request, context) {
      const node = await started;
      const file = await node.backup();
      checkAdmission(admissionOf(node, context));
      if (!file) {
        const value = refuse("NO_LEADER", "this node does not lead a quorum");
        throw new ConnectError(value.message, Code.Unavailable, undefined, [{ desc: RefusalSchema, value }]);
      }
      for await (const data of file) {
        for (let at = 0; at < data.length; at += backupPieceBytes) {
          yield { data: data.subarray(at, at + backupPieceBytes) };
        }
      }
    },
  };
}
