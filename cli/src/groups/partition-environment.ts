import { resolve } from "node:path";
import type { HeldPartition } from "@quorate/client";
import { textOf } from "../ownership/value-output.ts";
import type { ClientOptions } from "../shared/index.ts";

/** What a partition's process is told. An undefined variable is removed, so none is inherited from an outer run. */
export function partitionEnvironment(group: string, held: HeldPartition, client: ClientOptions): NodeJS.ProcessEnv {
  const { checkpoint } = held;
  return {
    ...process.env,
    QUORATE_GROUP: group,
    QUORATE_PARTITION: String(held.partition),
    QUORATE_PARTITIONS: String(held.partitions),
    QUORATE_EPOCH: String(held.epoch),
    // A variable can hold neither a NUL nor, from Node, bytes that are no text.
    QUORATE_CHECKPOINT: checkpoint && !checkpoint.includes(0) ? textOf(checkpoint) : undefined,
    QUORATE_CHECKPOINT_BASE64: checkpoint && Buffer.from(checkpoint).toString("base64"),
    // With these, `group save` reaches the same cluster from any directory.
    QUORATE_URL: client.url.join(","),
    QUORATE_TOKEN_FILE: client.tokenFile && resolve(client.tokenFile),
    QUORATE_CA_FILE: client.caFile && resolve(client.caFile),
  };
}
