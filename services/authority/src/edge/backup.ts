import { ConnectError, createClient } from "@connectrpc/connect";
import { ControlService } from "@quorate/api/internal/v1/control";
import { RefusalSchema } from "@quorate/api/v1/errors";
import { dial, type Runtime } from "@quorate/runtime";
import { refuse } from "@quorate/state";
import type { Authority, Caller } from "../logic/authority.ts";
import { errorOf, unwrap } from "./errors.ts";

/** Streams the leader's backup on a connection of its own, so that it delays no command. */
export async function* relayBackup(
  authority: Authority,
  credentials: Runtime["credentials"],
  caller: Caller,
): AsyncGenerator<{ data: Uint8Array }> {
  // A linearizable read finds the leader, and proves that it has applied everything acknowledged so far.
  unwrap(await authority.view(caller), caller);
  const { leaderAddress } = authority.known();
  const interrupted = refuse("NO_LEADER", "the leader changed or failed during the backup: run it again");
  if (leaderAddress === undefined) throw errorOf(interrupted, caller);

  const connection = dial(leaderAddress, "node", credentials);
  try {
    const pieces = createClient(ControlService, connection.transport).backup({}, { signal: caller.signal });
    for await (const { data } of pieces) yield { data };
  } catch (error) {
    throw errorOf(ConnectError.from(error).findDetails(RefusalSchema)[0] ?? interrupted, caller);
  } finally {
    connection.close();
  }
}
