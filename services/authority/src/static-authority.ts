import { once } from "node:events";
import { parsePeers, staticStatus } from "@quorate/policy";
import { readTextFile } from "@quorate/runtime";
import { refuse } from "@quorate/state";
import type { Authority } from "./logic/authority.ts";

/** An authority with no nodes: it serves the roster in a peers file, and refuses everything else. */
export function createStaticAuthority(path: string): Authority {
  const status = { value: staticStatus(parsePeers(readTextFile(path), path)) };
  const refusal = refuse(
    "STATIC_ROSTER",
    "this authority serves a fixed roster and runs no consensus: edit its --static-roster file and restart it",
  );
  const refused = async (): Promise<{ refusal: typeof refusal }> => ({ refusal });
  async function* refusedStream(): AsyncGenerator<{ refusal: typeof refusal }> {
    yield { refusal };
  }

  return {
    status: async () => status,
    async *watchStatus(_afterVersion, { signal }) {
      yield status;
      if (signal && !signal.aborted) await once(signal, "abort");
    },
    change: refused,
    view: refused,
    listTokens: refused,
    tokens: { peek: () => ({ value: undefined }), find: async () => ({ value: undefined }), onChange() {} },
    write: refused,
    writeBatch: refused,
    attend: () => ({ saw() {}, leave() {}, stop() {} }),
    listPresences: refused,
    read: refused,
    listKeys: refused,
    listLeases: refused,
    listRecords: refused,
    listGroups: refused,
    getGroup: refused,
    getAssignment: refused,
    watch: refusedStream,
    observeLease: refusedStream,
    known: () => ({ clusterId: "", generation: 0n, clusterVersion: 1, leaderAddress: undefined, controlEndpoints: [] }),
    condition: () => ({ findings: [], shares: [] }),
    close() {},
  };
}
