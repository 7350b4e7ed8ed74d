import { toJson } from "@bufbuild/protobuf";
import { type ListRecordsResponse, SinkStatusSchema } from "@quorate/api/v1/audit";
import type { Client } from "@quorate/client";
import { QuorateError } from "@quorate/client/errors";
import { DetailedError } from "../shared/errors.ts";
import { CliError, progress } from "../shared/index.ts";
import { type FilterOptions, filterOf } from "./filter.ts";

export interface PageOptions extends FilterOptions {
  cluster?: string;
  limit?: number;
  newestFirst?: boolean;
  json?: boolean | undefined;
}

const pageLimit = 1000;
const statusMs = 3000;

/** There is always a first page, even if it is empty. It warns on standard error if the sink is behind. */
export async function* pages(client: Client, options: PageOptions): AsyncIterable<ListRecordsResponse> {
  const request = { filter: filterOf(options), newestFirst: options.newestFirst, clusterId: options.cluster };
  let left = options.limit ?? Number.POSITIVE_INFINITY;
  let pageToken = "";
  do {
    const page = await client.audit
      .listRecords({ ...request, pageToken, pageSize: Math.min(left, pageLimit) })
      .catch(async (error: unknown) => Promise.reject(options.json ? await withSinkStatus(client, error) : error));
    checkCluster(page, options);
    if (page.auditSink?.problem) progress(`warning: ${page.auditSink.problem}`);
    yield page;
    left -= page.records.length;
    pageToken = page.nextPageToken;
    // The sink may switch to another cluster, in whose history the token would be just as good.
    request.clusterId = page.clusterId;
  } while (pageToken !== "" && left > 0);
}

/** Older software answers from the followed history, whichever was asked for. */
export function checkCluster({ clusterId }: { clusterId: string }, { cluster }: Pick<PageOptions, "cluster">): void {
  if (cluster && clusterId !== cluster) throw new CliError("--cluster needs a newer authority and sink: upgrade them");
}

/** The error has the sink's lag in words. The status has it as fields. */
async function withSinkStatus({ membership }: Client, error: unknown): Promise<unknown> {
  if (!(error instanceof QuorateError) || error.reason !== "NODE_UNREACHABLE") return error;
  const status = await membership.getStatus({}, { timeoutMs: statusMs }).catch(() => undefined);
  if (!status?.auditSink) return error;
  return new DetailedError(error, {
    auditSink: toJson(SinkStatusSchema, status.auditSink, { alwaysEmitImplicit: true }),
  });
}
