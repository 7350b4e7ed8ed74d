import { create } from "@bufbuild/protobuf";
import { type Notice, ObserveSchema, type View } from "@quorate/api/internal/v1/control";
import type { Cluster } from "./cluster.ts";

export interface NodeAnswer {
  readonly notice: Notice;
  readonly view: View;
}

/** What each node that answers now knows, by address. An open stream proves nothing: the node may be frozen. */
export async function pollNodes(
  cluster: Cluster,
  timeoutMs: number,
  rostersAfter?: bigint,
): Promise<Map<string, NodeAnswer>> {
  const deadline = cluster.now() + timeoutMs;
  const value = create(ObserveSchema, { stale: true, rostersAfter });
  const answers = new Map<string, NodeAnswer>();
  const polls = [...cluster.links.values()].map(async (link) => {
    if (!cluster.closed) link.open();
    await cluster.until(() => !link.opening, deadline);
    const reply = await link.call({ case: "observe", value }, deadline - cluster.now());
    if (reply.case === "view" && link.notice) answers.set(link.address, { notice: link.notice, view: reply.value });
  });
  await Promise.all(polls);
  return answers;
}
