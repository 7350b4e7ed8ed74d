import type { ServiceImpl } from "@connectrpc/connect";
import type { FeedService } from "@quorate/api/internal/v1/audit";
import { admissionOf, checkAdmission } from "./admission.ts";
import type { Node } from "./logic/ports.ts";

export function createFeedService(
  started: Promise<Pick<Node, "admit" | "readRecords">>,
): ServiceImpl<typeof FeedService> {
  return {
    async readRecords(request, context) {
      const node = await started;
      const admission = admissionOf(node, context);
      checkAdmission(admission);
      const response = await node.readRecords(request);
      // The record that ended the wait may be the upgrade's own.
      checkAdmission(admission);
      return response;
    },
  };
}
