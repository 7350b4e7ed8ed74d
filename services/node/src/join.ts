import { setTimeout as delay } from "node:timers/promises";
import type { Notice } from "@quorate/api/internal/v1/control";
import type { MembershipCalls, QuorateError } from "@quorate/client";
import { sameAddress } from "@quorate/policy";
import type { World } from "@quorate/runtime/ports";

/** What a node says of itself when it asks to be admitted. */
export interface Application {
  readonly name: string;
  readonly address: string;
  readonly zone?: string | undefined;
  readonly controlEndpoint?: string | undefined;
  readonly hold?: boolean | undefined;
}

export interface JoinPorts extends Pick<World, "clock" | "random" | "log"> {
  readonly join: MembershipCalls["join"];
  /** The node's newest notice. */
  notice(): Notice | undefined;
  readonly signal: AbortSignal;
}

const attemptMs = 5000;
/** A moved node's previous process may take a moment to stop answering at the old address. */
const moveAttempts = 6;
const movePauseMs = 500;
const rosterPollMs = 100;
const longestPauseMs = 60_000;

/**
 * Asks an authority to admit this node, or to record its new address, until it is in or is refused for good.
 *
 * A join stores the control endpoint only if the leader could reach this node just then. A roster that arrives here
 * shows that it now can, so if the endpoint is missing from it, the node asks again.
 */
export async function joinCluster(application: Application, ports: JoinPorts): Promise<void> {
  const { signal } = ports;
  for (let pauseMs = rosterPollMs; ; pauseMs = Math.min(2 * pauseMs, longestPauseMs)) {
    const version = await apply(application, ports);
    if (version === undefined || !application.controlEndpoint) return;
    do await delay(pauseMs, undefined, { signal }).catch(() => {});
    while (!signal.aborted && (ports.notice()?.roster?.version ?? 0n) < version);
    if (!lacksEndpoint(application, ports.notice())) return;
  }
}

/** Resolves to the version of the roster that has this node, unless it did not need to ask or was refused. */
async function apply(application: Application, ports: JoinPorts): Promise<bigint | undefined> {
  const { clock, log, signal } = ports;
  const started = clock.now();
  const run = ports.random.id();
  let duplicates = 0;
  let lastReason = "";

  for (let notice = ports.notice(); !signal.aborted && needsToJoin(application, notice); notice = ports.notice()) {
    const { disk: diskId = "", clusterId = "" } = notice?.profile?.identity ?? {};
    // One key for as long as the request is the same, so that a lost answer makes no second record.
    const request = { ...application, diskId, clusterId, idempotencyKey: `${run}-${diskId}${clusterId && "-member"}` };
    // Quick while a deployment is starting, and rare once it has been waiting for long.
    let pauseMs = Math.min(5000, 50 + (clock.now() - started) / 20);
    try {
      const { receipt } = await ports.join(request, { timeoutMs: attemptMs, signal });
      log.info({ traceId: receipt?.traceId ?? "" }, "joined the cluster");
      return receipt?.rosterVersion;
    } catch (error) {
      if (signal.aborted) break;
      const { reason, message, retryable } = error as QuorateError;
      const moving = reason === "DUPLICATE_MEMBER" && clusterId !== "" && ++duplicates < moveAttempts;
      if (moving) pauseMs = movePauseMs;
      else if (!retryable && reason !== "NOT_BOOTSTRAPPED") {
        log.error({ reason }, `cannot join: ${message}`);
        break;
      }
      if (reason !== lastReason) log.info({ reason }, `waiting to join: ${message}`);
      lastReason = reason;
    }
    await delay(pauseMs, undefined, { signal }).catch(() => {});
  }
  return undefined;
}

/** A member that an administrator has removed or moved meanwhile must not undo that. */
function lacksEndpoint({ name, address }: Application, notice: Notice | undefined): boolean {
  const member = notice?.roster?.members.find((each) => each.name === name);
  return member !== undefined && sameAddress(member.address, address) && member.controlEndpoint === "";
}

function needsToJoin({ name, address, zone, controlEndpoint }: Application, notice: Notice | undefined): boolean {
  const identity = notice?.profile?.identity;
  if (identity?.retired || identity?.supersededBy || identity?.recovery) return false;
  const member = notice?.roster?.members.find((each) => each.name === name);
  if (!member || member.disk !== identity?.disk || member.address !== address) return true;
  return Boolean((zone && !member.zone) || (controlEndpoint && !member.controlEndpoint));
}
