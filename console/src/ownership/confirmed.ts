import type { CallOptions } from "@connectrpc/connect";
import { describeFailure } from "../shared/failure.tsx";
import type { Page } from "../shared/paged-table.tsx";

const quorumMs = 2000;

/** Reads through a quorum or, failing that, what one node knows, and says so. */
export async function confirmedIfPossible<Item>(
  options: CallOptions,
  read: (stale: boolean, options: CallOptions) => Promise<Page<Item>>,
): Promise<Page<Item>> {
  try {
    return await read(false, { ...options, timeoutMs: quorumMs });
  } catch (error) {
    if (describeFailure(error).reason !== "NO_LEADER") throw error;
    const page = await read(true, { ...options, timeoutMs: quorumMs });
    return { ...page, caveat: "No quorum confirms this list. It is what one node last knew." };
  }
}
