import { Code, ConnectError } from "@connectrpc/connect";
import type { History } from "../logic/ports.ts";
import type { Sink } from "./sink-version.ts";

const none: History = { clusterId: "", generation: 0n };

/** Asks what the sink follows. One of cluster version 1 lacks the call, and so has nothing to tell. */
export function historyAt(sink: Sink): (timeoutMs: number) => Promise<History | undefined> {
  return (timeoutMs) =>
    sink
      .describe({}, { timeoutMs: Math.ceil(timeoutMs) })
      .catch((error: unknown) => (ConnectError.from(error).code === Code.Unimplemented ? none : undefined));
}
