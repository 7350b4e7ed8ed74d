import { create } from "@bufbuild/protobuf";
import { GetAssignmentRequestSchema } from "@quorate/api/v1/groups";
import { CommandSchema } from "@quorate/api/v1/ownership";
import { QuorateError } from "@quorate/client/errors";
import { createLeaseCalls, type LeaseCalls } from "@quorate/client/lease";
import { Presences } from "@quorate/client/presences";
import { Process } from "../../world/scheduler.ts";
import type { World } from "../../world/world.ts";
import { Stream } from "./stream.ts";

const attemptMs = 2000;
const noPresences = new QuorateError("UPGRADE_NEEDED", "the cluster has no presences");

/** One run of a program that uses the SDK's lease logic, as shipped. */
export class SdkClient {
  readonly name: string;
  readonly process: Process;
  readonly stream: Stream;
  readonly calls;
  readonly leases: LeaseCalls;
  readonly #world: World;
  #thawsAt = -1;

  constructor(world: World, name: string, actor: string, trouble: number) {
    this.#world = world;
    this.name = name;
    this.process = new Process(world.scheduler, world.skew());
    const { process } = this;
    this.stream = new Stream(world, {
      actor,
      process,
      trouble,
      news: (news) => presences.heard(news),
      broke: () => presences.reconnect(),
    });
    const send =
      (kind: string) =>
      (value: object, { timeoutMs = attemptMs, signal = undefined } = {}) =>
        this.stream.call(create(CommandSchema, { kind: { case: kind, value } }), timeoutMs, signal);
    this.calls = {
      openPresence: async (request) => (await send("openPresence")(request)).news,
      renewPresence: send("renewPresence"),
      claimLease: send("claim"),
      dropClaim: send("dropClaim"),
      closePresence: send("closePresence"),
      releaseLease: send("release"),
      setLeaseValue: send("setLeaseValue"),
      joinGroup: send("joinGroup"),
      saveCheckpoint: send("saveCheckpoint"),
      releasePartition: send("releasePartition"),
      getAssignment: (request, { timeoutMs = attemptMs, signal = undefined } = {}) =>
        this.stream.getAssignment(create(GetAssignmentRequestSchema, request), timeoutMs, signal),
    };
    const presences = new Presences({ clock: process.clock, calls: this.calls }, name, 30_000);
    this.leases = createLeaseCalls(
      async (terms) => (await presences.acquire(terms)) ?? Promise.reject(noPresences),
      name,
      this.calls.setLeaseValue,
    );
  }

  /** Also at the instant of its thaw, when its timers have yet to fire. */
  get frozen(): boolean {
    return this.#world.now <= this.#thawsAt;
  }

  /** On its own clock, so it never ends in a client that has died. */
  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        signal?.removeEventListener("abort", end);
        resolve();
      };
      this.process.clock.after(ms, end);
      signal?.addEventListener("abort", end);
    });
  }

  spawn(task: Promise<unknown>): void {
    this.#world.spawn(task);
  }

  crash(silently = false): void {
    this.#world.note(this.name, silently ? "loses power" : "is killed");
    this.process.alive = false;
    if (!silently) this.stream.close();
  }

  async freeze(ms: number): Promise<void> {
    const world = this.#world;
    world.note(this.name, `is frozen for ${Math.round(ms)} ms`);
    this.#thawsAt = world.now + ms;
    this.process.pause();
    await world.sleep(ms);
    this.process.resume();
  }
}
