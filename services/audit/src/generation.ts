import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { ReadRecordsResponse } from "@quorate/api/internal/v1/audit";
import { type Record, RecordSchema } from "@quorate/api/v1/audit";
import type { Histories } from "./histories.ts";
import { inspect } from "./inspect.ts";

/**
 * Takes the sink to a higher generation, of its own cluster or another, and returns the records that it made of that.
 * A new generation may fork anywhere, so everything that the nodes keep will be read again.
 */
export async function enterGeneration(
  histories: Histories,
  { clusterId, generation, addresses }: ReadRecordsResponse,
  wallMs: number,
  signal: AbortSignal,
): Promise<Record[]> {
  const left = histories.followed.state();
  const switching = left.cluster_id !== "" && left.cluster_id !== clusterId;
  const store = switching ? histories.setAside(clusterId) : histories.followed;
  // Reading again would mend rows that were tampered with, so what is wrong is noted first.
  const { fault } = await inspect(store, signal);
  const state = store.state();
  const damage = fault && !state.damage && { damaged_sequence: fault.sequence, damage: fault.problem };
  const change = create(RecordSchema, {
    time: timestampFromMs(wallMs),
    generation,
    actor: "system:audit",
    command: "follow",
    result: "switched",
    detail: `from cluster ${left.cluster_id}, set aside at record ${left.cursor} of generation ${left.generation}, to cluster ${clusterId}`,
  });
  store.transaction(() => {
    // A switch that failed at its last step has done this already.
    if (state.generation >= generation) return;
    store.setState({ cluster_id: clusterId, generation, cursor: 0n, ...damage });
    if (!switching) return;
    store.setState({ addresses: addresses.join() });
    store.insert(change);
  });
  if (!switching) return [];
  histories.switch();
  return [change];
}
