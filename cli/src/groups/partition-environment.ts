import { resolve } from "node:path";
import { textOf } from "../ownership/value-output.ts";
import type { ClientOptions } from "../shared/index.ts";

export interface OwnedPartition {
  readonly group: string;
  readonly partition: number;
  readonly partitions: number;
  readonly epoch: bigint;
  readonly checkpoint: Uint8Array | undefined;
}

/** What a partition's process is told. An undefined variable is removed, so none is inherited from an outer run. */
export function partitionEnvironment(owned: OwnedPartition, client: ClientOptions): NodeJS.ProcessEnv {
  const { checkpoint } = owned;
  return {
    ...process.env,
    QUORATE_GROUP: owned.group,
    QUORATE_PARTITION: String(owned.partition),
    QUORATE_PARTITIONS: String(owned.partitions),
    QUORATE_EPOCH: String(owned.epoch),
    // A variable can hold neither a NUL nor, from Node, bytes that are no text.
    QUORATE_CHECKPOINT: checkpoint && !checkpoint.includes(0) ? textOf(checkpoint) : undefined,
    QUORATE_CHECKPOINT_BASE64: checkpoint && Buffer.from(checkpoint).toString("base64"),
    // With these, `group save` reaches the same cluster from any directory.
    QUORATE_URL: client.url.join(","),
    QUORATE_TOKEN_FILE: client.tokenFile && resolve(client.tokenFile),
    QUORATE_CA_FILE: client.caFile && resolve(client.caFile),
  };
}
