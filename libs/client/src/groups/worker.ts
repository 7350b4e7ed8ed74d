import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { GetAssignmentResponse, Partition } from "@quorate/api/v1/groups";
import { type ErrorReason, QuorateError } from "../errors.ts";
import { atMost, isLostForGood, isOutage, retryMs, workingMs } from "../leases/hold.ts";
import { type Claim, Presence } from "../leases/presence.ts";
import { type Owner, PartitionWork } from "./partition-work.ts";
import type { Setting } from "./setting.ts";

export const attemptMs = 5000;
const closingMs = 2000;
const joinAttempts = 4;
const tooSlow = "joining left no time for a heartbeat: if that goes on, raise ttl or lower grace";
/** After these, the worker can only join again. */
const endings: ReadonlySet<ErrorReason> = new Set(["PRESENCE_ENDED", "CONDITION_FAILED", "UPGRADE_NEEDED"]);

const moving = new QuorateError("CANCELED", "the partition is moving to another worker");

/** What a worker that joins again takes over from the one before. */
export interface Past {
  readonly firstPresence: bigint;
  readonly previousPresence: bigint;
  readonly orMore: boolean;
  readonly drain: boolean;
}

/** One stay in a group, in a presence of its own. Once it is over, it is never renewed or given work again. */
export class Worker implements Owner {
  partitions = 0;
  readonly #setting: Setting;
  readonly #presence: Presence;
  readonly #claim: Claim;
  readonly #works = new Map<number, PartitionWork>();
  readonly #unfinished = new Set<Promise<void>>();
  readonly #over = new AbortController();
  #past: Past;
  #leaving = false;

  constructor(setting: Setting, presence: bigint, past: Past) {
    const { group: name, member: holder, ttl, grace } = setting;
    const onLost = (why: string, cause?: QuorateError): void => this.#end(this.#lost(why, cause));
    const terms = { name, holder, ttl, grace, wait: false, signal: undefined, onLost };
    this.#setting = setting;
    this.#past = past;
    this.#presence = new Presence(presence, terms, setting, () => {});
    this.#claim = this.#presence.add(terms);
  }

  /** Aborts, with a QuorateError, when the worker cannot go on. */
  get over(): AbortSignal {
    return this.#over.signal;
  }

  get past(): Past {
    const { id } = this.#presence;
    return { ...this.#past, firstPresence: this.#past.firstPresence || id, previousPresence: id };
  }

  isCovered(): boolean {
    return !this.over.aborted && this.#presence.left(this.#claim) > 0;
  }

  get safeUntil(): number {
    return this.#setting.clock.now() + this.#presence.left(this.#claim) + this.#setting.grace;
  }

  /**
   * Never rejects: a failure shows in `over`. A join that is slow or unanswered is sent again, which costs the cluster
   * little. Starting over costs it three rebalances, so a crowd that did so would keep it too slow for any to join.
   */
  async join(signal: AbortSignal | undefined): Promise<void> {
    for (let attempt = 1; !this.over.aborted; attempt++) {
      const sentAt = this.#setting.clock.now();
      const isLast = (): boolean => attempt === joinAttempts || this.#presence.ended;
      try {
        await this.#sendJoin(signal);
        this.#past = { ...this.#past, orMore: true };
        if (this.#presence.hold(this.#claim, sentAt)) return void this.#follow();
        if (isLast()) this.#end(this.#lost(tooSlow));
      } catch (thrown) {
        const error = thrown as QuorateError;
        if (isLast() || !isOutage(error)) this.#end(error);
      }
    }
  }

  /** Each partition is handed over as its handler returns, so a slow one holds up no other. */
  async leave(reason: unknown): Promise<void> {
    const { calls, ttl } = this.#setting;
    this.#leaving = true;
    this.#past = { ...this.#past, drain: true };
    void this.#persist(() => this.#sendJoin(this.over));
    for (const work of this.#works.values()) work.stop(reason);
    await Promise.all(this.#unfinished);
    this.#end(new QuorateError("CANCELED", "the worker has left"));
    // If this fails, the presence runs out.
    await calls.closePresence({ presence: this.#presence.id }, { timeoutMs: Math.min(ttl, closingMs) }).catch(() => {});
  }

  #sendJoin(signal: AbortSignal | undefined): Promise<unknown> {
    const { calls, group, member, partitions } = this.#setting;
    const handover = durationFromMs(Math.ceil(this.#setting.handover));
    const request = { ...this.#place, ...this.#past, group, member, partitions, handover };
    return calls.joinGroup(request, { timeoutMs: attemptMs, signal });
  }

  get #place(): { presence: bigint; claim: bigint } {
    return { presence: this.#presence.id, claim: this.#claim.number };
  }

  async #follow(): Promise<void> {
    const { calls } = this.#setting;
    // A wait at an authority that has frozen must end well before the time for a handover does.
    const options = { timeoutMs: Math.min(Math.max(workingMs(this.#setting) / 2, 1000), 10_000), signal: this.over };
    while (!this.over.aborted) {
      await this.#persist(async () => {
        const request = { ...this.#place, afterVersion: this.#claim.readThrough, wait: true };
        const assignment = await calls.getAssignment(request, options);
        if (!this.over.aborted) this.#take(assignment);
      });
    }
  }

  #take({ changes, version, partitions, draining }: GetAssignmentResponse): void {
    if (partitions > 0) this.partitions = partitions;
    if (draining) this.#past = { ...this.#past, drain: true };
    for (const change of changes) {
      const known = this.#works.get(change.number);
      if (known?.epoch === change.epoch && change.giveUp === 0n) continue;
      known?.stop(moving);
      this.#works.delete(change.number);
      if (change.giveUp !== 0n) void this.#release(change, known);
      else if (!this.#leaving) this.#start(change);
    }
    this.#claim.readThrough = version;
  }

  #start(partition: Partition): void {
    const work = new PartitionWork(this.#setting, this, partition);
    this.#works.set(partition.number, work);
    this.#unfinished.add(work.ended);
    void work.ended.then(() => this.#unfinished.delete(work.ended));
  }

  async #release({ number: partition, epoch }: Partition, work: PartitionWork | undefined): Promise<void> {
    await work?.ended;
    const request = { ...this.#place, partition, epoch };
    await this.#persist(() => this.#setting.calls.releasePartition(request, { timeoutMs: attemptMs }));
  }

  /** Repeats a call until it succeeds, or the worker is over. A fault that lasts ends the heartbeats too. */
  async #persist(call: () => Promise<unknown>): Promise<void> {
    for (let pauseMs = retryMs; !this.over.aborted; pauseMs = Math.min(2 * pauseMs, 5 * retryMs)) {
      try {
        await call();
        return;
      } catch (thrown) {
        const error = thrown as QuorateError;
        if (error.reason === "DUPLICATE_MEMBER" || error.reason === "CANCELED") this.#end(error);
        else if (endings.has(error.reason) || isLostForGood(error)) this.#end(this.#lost(error.message, error));
        else await atMost(this.#setting.clock, pauseMs, undefined, this.over);
      }
    }
  }

  #lost(why: string, cause?: QuorateError): QuorateError {
    const message = `lost the place in group ${JSON.stringify(this.#setting.group)}: ${why}`;
    return new QuorateError("LEASE_LOST", message, { cause });
  }

  #end(error: QuorateError): void {
    if (this.over.aborted) return;
    this.#over.abort(error);
    this.#presence.end(error.message);
    for (const work of this.#works.values()) work.stop(error);
    this.#works.clear();
  }
}
