import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Partition } from "@quorate/api/v1/groups";
import { QuorateError } from "@quorate/client/errors";
import { bytesOf } from "../../model/describe.ts";
import { margin } from "../holders.ts";
import { groupName } from "../names.ts";
import type { SdkClient } from "../sdk/client.ts";
import type { Job, Participant, Terms } from "./work.ts";

const claim = 1n;
const passing = ["NO_LEADER", "OUTCOME_UNKNOWN", "AUTHORITY_UNREACHABLE", "OVERLOADED", "NOT_BOOTSTRAPPED"];
const final = ["DUPLICATE_MEMBER", "INVALID_REQUEST"];

/** Follows the steps in groups.proto with none of the SDK's logic, which tests that they are enough. */
export const plainWorker: Participant = async (client, terms, handle) => {
  for (let orMore = false; !terms.signal.aborted; orMore = true) {
    try {
      await new Membership(client, terms, handle).run(orMore);
    } catch (error) {
      if (!(error instanceof QuorateError) || final.includes(error.reason)) throw error;
      await client.sleep(300);
    }
  }
};

interface Owned {
  readonly stop: AbortController;
  readonly stopped: Promise<void>;
  giveUp: bigint;
  until: number;
}

/** The worker's time in one presence. */
class Membership {
  readonly #client: SdkClient;
  readonly #terms: Terms;
  readonly #handle: (job: Job) => Promise<void>;
  /** By epoch. */
  readonly #owned = new Map<bigint, Owned>();
  #presence = 0n;
  #version = 0n;
  /** Until when a partition is its own if it has not been told to give that one up. */
  #until = 0;
  #over = false;

  constructor(client: SdkClient, terms: Terms, handle: (job: Job) => Promise<void>) {
    this.#client = client;
    this.#terms = terms;
    this.#handle = handle;
  }

  async run(orMore: boolean): Promise<void> {
    const { calls } = this.#client;
    const { member, partitions, ttl, handover } = this.#terms;
    this.#until = this.#endFromNow();
    const { presence } = await calls.openPresence({ holder: member, ttl: durationFromMs(ttl) });
    this.#presence = presence;
    try {
      await calls.joinGroup({
        presence,
        claim,
        group: groupName,
        member,
        partitions,
        orMore,
        handover: durationFromMs(handover),
      });
      await Promise.race([this.#keepRenewing(), this.#followAssignment(), this.#awaitEnd()]);
    } finally {
      this.#over = true;
      for (const { stop } of this.#owned.values()) stop.abort("the worker is leaving");
      await Promise.all([...this.#owned.values()].map(({ stopped }) => stopped));
      await calls.closePresence({ presence }).catch(() => {});
    }
  }

  async #awaitEnd(): Promise<void> {
    const { clock } = this.#client.process;
    const { signal } = this.#terms;
    while (!this.#over && !signal.aborted && clock.now() < this.#until)
      await this.#client.sleep(this.#until - clock.now(), signal);
  }

  async #keepRenewing(): Promise<void> {
    while (!this.#over) {
      const until = this.#endFromNow();
      const pause = this.#client.sleep(this.#terms.ttl / 3);
      const answer = await this.#attempt(this.#client.calls.renewPresence({ presence: this.#presence }));
      const overdue = answer?.news?.overdue[0]?.version ?? 0n;
      if (answer && overdue <= this.#version) {
        this.#until = until;
        for (const owned of this.#owned.values()) if (!owned.giveUp || owned.giveUp > overdue) owned.until = until;
      }
      if (answer) await pause;
    }
  }

  async #followAssignment(): Promise<void> {
    while (!this.#over) {
      const request = { presence: this.#presence, claim, afterVersion: this.#version, wait: true };
      const answer = await this.#attempt(this.#client.calls.getAssignment(request));
      if (!answer || this.#over) continue;
      this.#version = answer.version;
      for (const change of answer.changes) {
        if (change.giveUp) this.#client.spawn(this.#giveUp(change));
        else this.#start(change);
      }
    }
  }

  #start({ number: partition, epoch, checkpoint }: Partition): void {
    const { calls, process } = this.#client;
    const stop = new AbortController();
    let sequence = 0n;
    const save = async (text: string) => {
      await calls.saveCheckpoint({
        group: groupName,
        partition,
        epoch,
        checkpoint: bytesOf(text),
        sequence: ++sequence,
      });
    };
    const believes = () => process.clock.now() < (this.#owned.get(epoch)?.until ?? this.#until);
    const stopped = this.#handle({ partition, epoch, checkpoint, signal: stop.signal, save, believes });
    this.#owned.set(epoch, { stop, stopped, giveUp: 0n, until: this.#until });
  }

  async #giveUp({ number: partition, epoch, giveUp }: Partition): Promise<void> {
    const owned = this.#owned.get(epoch);
    if (owned) owned.giveUp = giveUp;
    owned?.stop.abort("the partition must be given up");
    await owned?.stopped;
    this.#owned.delete(epoch);
    const request = { presence: this.#presence, claim, partition, epoch };
    while (!this.#over && !(await this.#client.calls.releasePartition(request).catch(() => undefined)))
      await this.#client.sleep(100);
  }

  /** Undefined, after a pause, if the call should be sent again. */
  async #attempt<Value>(call: Promise<Value>): Promise<Value | undefined> {
    try {
      return await call;
    } catch (error) {
      if (!passing.includes((error as QuorateError).reason)) throw error;
      await this.#client.sleep(100);
      return undefined;
    }
  }

  #endFromNow(): number {
    return this.#client.process.clock.now() + this.#terms.ttl * (1 - margin);
  }
}
