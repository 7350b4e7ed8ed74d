import { inspect } from "node:util";
import { limits } from "@quorate/state";
import { QuorateError } from "../errors.ts";
import { checkTiming, type LeaseClock } from "../leases/hold.ts";
import type { OwnershipCalls } from "../services.ts";
import type { GroupFailure, GroupOptions, PartitionHandler } from "./options.ts";

type Used = "openPresence" | "renewPresence" | "closePresence" | "dropClaim";
type OfGroups = "joinGroup" | "getAssignment" | "saveCheckpoint" | "releasePartition";

export interface GroupPorts {
  readonly clock: LeaseClock;
  readonly calls: Pick<OwnershipCalls, Used | OfGroups>;
}

/** What stays the same however often a worker has to join again. */
export interface Setting extends GroupPorts {
  readonly group: string;
  readonly member: string;
  readonly partitions: number;
  readonly ttl: number;
  readonly grace: number;
  readonly handover: number;
  readonly handler: PartitionHandler;
  /** For each partition, the end of the newest work on it, until that has come. */
  readonly running: Map<number, Promise<void>>;
  report(error: unknown, failure: GroupFailure): void;
}

export function settingOf(
  ports: GroupPorts,
  group: string,
  options: GroupOptions & { readonly member: string },
  handler: PartitionHandler,
): Setting {
  const { member, partitions, ttl, grace = 0, handover = ttl, onError } = options;
  checkTiming({ ttl, grace });
  if (member === "") throw invalid("member is empty: give the worker a name, or leave the option out");
  if (!Number.isInteger(partitions) || partitions < 1) {
    throw invalid(`partitions must be a whole number from 1 to ${limits.partitions}, not ${inspect(partitions)}`);
  }
  if (!Number.isSafeInteger(Math.ceil(handover)) || handover < 0) {
    throw invalid(`handover must be a number of milliseconds, not ${inspect(handover)}`);
  }
  if (typeof handler !== "function") throw invalid("run needs a function, to call for each partition");

  function warn(error: unknown, { partition, retryMs }: GroupFailure): void {
    const who = partition === undefined ? "the worker" : `the handler of partition ${partition}`;
    const next = retryMs === undefined ? "" : `, and tries again in ${retryMs} ms`;
    const detail = error instanceof Error && partition !== undefined ? error.stack : String(error);
    process.emitWarning(`${who} in group ${JSON.stringify(group)} failed${next}`, { type: "QuorateWarning", detail });
  }

  async function tell(error: unknown, failure: GroupFailure): Promise<void> {
    await (onError ?? warn)(error, failure);
  }

  return {
    ...{ ...ports, group, member, partitions, ttl, grace, handover, handler },
    running: new Map(),
    report: (error, failure) => void tell(error, failure).catch(() => {}),
  };
}

function invalid(message: string): QuorateError {
  return new QuorateError("INVALID_REQUEST", message);
}
