import { create } from "@bufbuild/protobuf";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import {
  EventKind,
  type Lease,
  ListLeasesRequestSchema,
  type ObserveLeaseRequest,
  type ObserveLeaseResponse,
  WatchRequestSchema,
} from "@quorate/api/v1/ownership";
import { checkName, refuse } from "@quorate/state";
import type { Caller, Refusable } from "../authority.ts";
import type { Cluster } from "../cluster.ts";
import { createLists } from "../lists.ts";
import type { Watches } from "./watches.ts";

type Observation = Refusable<ObserveLeaseResponse>;

/** As long as a watch waits for a leader. */
const patienceMs = 3000;
const endings = [EventKind.RELEASED, EventKind.EXPIRED];
const kinds = [...endings, EventKind.ACQUIRED, EventKind.VALUE_SET, EventKind.REVOKED, EventKind.PERMIT_ACQUIRED];

/** Lists the lease and watches it from the list's revision, and does both again whenever the watch has a gap. */
export async function* observeLease(
  cluster: Cluster,
  watches: Watches,
  request: ObserveLeaseRequest,
  caller: Caller,
): AsyncGenerator<Observation> {
  const { name } = request;
  const invalid = checkName("lease name", name);
  if (invalid) return yield { refusal: invalid };
  for (let { afterRevision } = request; !caller.signal?.aborted; afterRevision = undefined) {
    if (afterRevision === undefined) {
      const now = await present(cluster, name, caller);
      yield now;
      if (now.refusal) return;
      afterRevision = now.value.revision;
    }
    const end = yield* changes(watches, { ...request, afterRevision }, caller);
    if (!end) return;
    if (end.reason !== Reason.REVISION_COMPACTED) return yield { refusal: end };
  }
}

async function present(cluster: Cluster, name: string, caller: Caller): Promise<Observation> {
  const deadline = cluster.now() + patienceMs;
  // A name sorts before every other that starts with it.
  const request = create(ListLeasesRequestSchema, { prefix: name, pageSize: 1 });
  const { value, refusal } = await createLists(cluster).listLeases(request, { ...caller, deadline });
  if (refusal) return { refusal };
  const lease = value.leases.find((each) => each.name === name);
  return lease?.limit ? { refusal: isSemaphore(name) } : observed(lease, value.revision);
}

async function* changes(
  watches: Watches,
  { name, afterRevision, heartbeats }: ObserveLeaseRequest,
  caller: Caller,
): AsyncGenerator<Observation, Refusal | undefined> {
  const request = create(WatchRequestSchema, { name, afterRevision, kinds });
  for await (const { value, refusal } of watches.open(request, caller)) {
    if (refusal) return refusal;
    if (value.events.length === 0 && heartbeats) yield observed(undefined, value.revision, true);
    for (const { kind, lease, revision } of value.events) {
      if (lease?.limit) return isSemaphore(name);
      yield observed(endings.includes(kind) ? undefined : lease, revision);
    }
  }
  return undefined;
}

function observed(lease: Lease | undefined, revision: bigint, unchanged = false): Observation {
  return { value: { $typeName: "quorate.v1.ObserveLeaseResponse", lease, revision, unchanged } };
}

function isSemaphore(name: string): Refusal {
  return refuse("INVALID_REQUEST", `${JSON.stringify(name)} is a semaphore, with no one holder: watch its permits`);
}
