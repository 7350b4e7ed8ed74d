import { Code, ConnectError } from "@connectrpc/connect";
import { StorageError } from "@quorate/storage";
import Sqlite from "better-sqlite3";
import type { Histories } from "./histories.ts";
import type { Store } from "./store.ts";

/** Reads a cluster's history, and names the cause of a failure, which the caller would take for a sink that is down. */
export async function readHistory<T>(
  histories: Histories,
  clusterId: string,
  read: (store: Store) => T | Promise<T>,
): Promise<T> {
  let store: Store | undefined;
  try {
    store = histories.find(clusterId);
    if (store) return await read(store);
  } catch (error) {
    if (store?.closed && store !== histories.followed) {
      throw new ConnectError("the sink switched to another cluster meanwhile: ask again", Code.ResourceExhausted);
    }
    if (!(error instanceof Sqlite.SqliteError || error instanceof StorageError)) throw error;
    throw new ConnectError(`the audit sink's database cannot be read: ${error.message}`, Code.DataLoss);
  }
  const known = [histories.followed.state().cluster_id, ...histories.setAsideIds()].join(", ");
  throw new ConnectError(`the sink has no history of that cluster, only of: ${known}`, Code.InvalidArgument);
}
