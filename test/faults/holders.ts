import { setTimeout as sleep } from "node:timers/promises";
import { EventKind } from "@quorate/api/v1/ownership";
import type { Client, HeldLease, QuorateError } from "@quorate/client";
import { eventually } from "../e2e/harness/index.ts";
import type { Dice } from "./dice.ts";
import { type Scene, Tally } from "./scene.ts";

const prefix = "lease/";
const contended = ["a", "b", "c"];
const ttl = 10_000;

/** SDK clients with default options, each of which holds a lease of its own, contends for others, and watches them all. */
export class Holders {
  readonly outcomes = new Tally();
  readonly #believers = new Map<string, HeldLease>();
  /** Who was told which epoch. */
  readonly #told = new Map<bigint, string>();
  /** For each watcher: who it saw acquire under which epoch. */
  readonly #watched: Map<bigint, string>[] = [];
  readonly #watching = new AbortController();

  constructor(private readonly scene: Scene) {}

  async run(holder: string, dice: Dice): Promise<void> {
    const { scene } = this;
    const { cluster } = scene;
    const client = cluster.local.connect(dice.between(0, 1) ? cluster.urls : cluster.urls.toReversed());
    const { revision } = await client.ownership.listLeases({ prefix });
    this.#watch(client, revision).catch((error) => scene.fail(`a watch ended: ${error.message}`));
    const keep = async (): Promise<void> => {
      const untilOver = async (signal: AbortSignal): Promise<void> => {
        while (!scene.over && !signal.aborted) await sleep(100);
      };
      while (!scene.over) await this.#hold(client, `own/${holder}`, holder, untilOver);
    };
    const contend = async (): Promise<void> => {
      while (!scene.over) {
        const [name, workMs] = [dice.pick(contended) as string, dice.between(0, 600)];
        const giveUp = dice.between(0, 3) === 0 ? AbortSignal.timeout(dice.between(1, 500)) : undefined;
        await this.#hold(
          client,
          name,
          holder,
          (signal) => sleep(workMs, undefined, { signal }).catch(() => {}),
          giveUp,
        );
      }
    };
    await Promise.all([keep(), contend(), contend()]);
  }

  /** Call it once the run is over, while the clients are still open. */
  async judge(): Promise<void> {
    const { ownership } = this.scene.cluster.client;
    const free = async (): Promise<boolean> => (await ownership.listLeases({ prefix })).leases.length === 0;
    await eventually(free, { what: "every lease to be released" });
    const sawAll = (): boolean =>
      this.#watched.every((seen) => [...this.#told].every(([epoch, who]) => seen.get(epoch) === who));
    await eventually(sawAll, { what: "every watcher to see every grant" });
    this.#watching.abort();
  }

  async #hold(
    client: Client,
    name: string,
    holder: string,
    work: (signal: AbortSignal) => Promise<void>,
    signal?: AbortSignal,
  ): Promise<void> {
    const guarded = async (lease: HeldLease): Promise<void> => {
      const other = this.#believers.get(name);
      if (other && !other.signal.aborted)
        this.scene.fail(`${name} has two holders, at epochs ${other.epoch} and ${lease.epoch}`);
      if (other && other.epoch >= lease.epoch)
        this.scene.fail(`${name} went from epoch ${other.epoch} to ${lease.epoch}`);
      this.#believers.set(name, lease);
      this.#told.set(lease.epoch, holder);
      await work(lease.signal);
    };
    const outcome = await client.withLease(prefix + name, { ttl, holder, signal }, guarded).then(
      () => "held",
      ({ reason, message }: QuorateError) => {
        if (reason !== "LEASE_LOST" && reason !== "CANCELED")
          this.scene.fail(`withLease failed with ${reason}: ${message}`);
        if (reason === "LEASE_LOST") this.scene.note(`${holder}: ${message}`);
        return reason === "CANCELED" ? "gave up" : "lost";
      },
    );
    this.outcomes.add(outcome);
  }

  async #watch(client: Client, afterRevision: bigint): Promise<void> {
    const seen = new Map<bigint, string>();
    this.#watched.push(seen);
    let last = afterRevision;
    for await (const { events } of client.ownership.watch(
      { prefix, afterRevision },
      { signal: this.#watching.signal },
    )) {
      for (const { revision, kind, lease } of events) {
        if (revision <= last) this.scene.fail(`a watch sent revision ${revision} after ${last}`);
        last = revision;
        if (kind === EventKind.ACQUIRED && lease) seen.set(lease.epoch, lease.holder);
      }
    }
  }
}
