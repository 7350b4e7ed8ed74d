import { QuorateError } from "@quorate/client/errors";
import { currentBuild } from "../../builds/current.ts";
import { patienceMs } from "../../checks/liveness.ts";
import { must, show } from "../../checks/violation.ts";
import type { Mix } from "../../mix.ts";
import type { Load } from "../load.ts";
import { groupName } from "../names.ts";
import { SdkClient } from "../sdk/client.ts";
import { befall, fates } from "../sdk/fates.ts";
import { addGroupOperator } from "./operator.ts";
import { plainWorker } from "./plain-worker.ts";
import { sdkWorker } from "./sdk-worker.ts";
import { type Job, work } from "./work.ts";

type Settings = Pick<Mix, "workers" | "partitions" | "streamTrouble">;

interface Running {
  readonly member: string;
  readonly client: SdkClient;
  readonly leave: AbortController;
  readonly partitions: number;
  readonly jobs: Set<Job>;
  hasWorked: boolean;
}

/** A run's workers, and what befalls them. One that ends is started again under its name. */
export class Crew {
  readonly #load: Load;
  readonly #settings: Settings;
  readonly #running = new Set<Running>();
  #started = 0;

  constructor(load: Load, settings: Settings) {
    this.#load = load;
    this.#settings = settings;
    const { random } = load.world;
    for (let n = 1; n <= settings.workers; n++) {
      let worker = this.#start(`worker${n}`);
      load.repeat(1500, async () => {
        const fate = random.pick([...fates, "leave", "namesake"] as const);
        if (fate === "namesake" || !this.#running.has(worker)) worker = this.#start(worker.member);
        else if (fate === "leave") worker.client.process.clock.soon(() => worker.leave.abort("it is being deployed"));
        else await befall(load.world, worker.client, fate);
        if (!worker.client.process.alive) this.#running.delete(worker);
      });
    }
    addGroupOperator(load, "operator");
  }

  /** What must come about once the faults and the load have stopped. It ends with every worker gone. */
  async checkSettles(): Promise<void> {
    const { world } = this.#load;
    const eventually = async (what: string, holds: () => boolean) => {
      const about = () =>
        show(
          [...this.#running].map(({ client, jobs }) => [client.name, ...[...jobs].map(({ partition }) => partition)]),
        );
      must(await world.within(patienceMs, holds, 50), what, about);
    };
    // All the others may have left or been drained.
    await eventually("every partition is worked on, evenly, once faults stop", () => {
      if (![...this.#running].some(({ member }) => member === "last")) this.#start("last");
      return this.#isEven();
    });
    for (const worker of this.#running) {
      if (world.random.chance(0.8)) worker.client.process.clock.soon(() => worker.leave.abort("the run is over"));
      else {
        worker.client.crash();
        this.#running.delete(worker);
      }
    }
    await eventually(
      "a worker that leaves or dies is gone",
      () => this.#running.size === 0 && !this.#team?.workers.length,
    );
  }

  get #team() {
    return this.#load.referee.ledger.model.groups.all.get(groupName);
  }

  /** By what the handlers are doing, of which the log says only who is drained and which epochs are current. */
  #isEven(): boolean {
    const { parts = [], workers = [] } = this.#team ?? {};
    const running = [...this.#running];
    const jobs = running.flatMap(({ jobs }) => [...jobs]);
    const isCurrent = ({ partition, epoch, signal }: Job) =>
      !signal.aborted && parts[partition]?.tenure?.epoch === epoch;
    const counts = running
      .filter(({ member }) => !workers.some(({ name, draining }) => name === member && draining))
      .map(({ jobs }) => jobs.size);
    const complete = parts.length > 0 && counts.reduce((sum, count) => sum + count, 0) === parts.length;
    const even = Math.max(...counts) - Math.min(...counts) <= 1;
    return complete && even && workers.length === running.length && jobs.every(isCurrent);
  }

  #mayEnd({ partitions, hasWorked }: Running, { reason }: QuorateError): boolean {
    const { world, referee } = this.#load;
    switch (reason) {
      case "DUPLICATE_MEMBER":
        return true;
      case "AUTHORITY_UNREACHABLE":
      case "NOT_BOOTSTRAPPED":
        return !hasWorked;
      case "INVALID_REQUEST":
        // Growth never shuts out a worker that has been in the group.
        return !hasWorked || (this.#team?.parts.length ?? 0) <= partitions;
      case "UPGRADE_NEEDED":
        return world.options.build !== currentBuild;
      default:
        return reason === "CLUSTER_LOST" && referee.ledger.state.generation > 1n;
    }
  }

  #start(member: string): Running {
    const load = this.#load;
    const { world } = load;
    const { random } = world;
    const client = new SdkClient(world, `${member}.${++this.#started}`, member, this.#settings.streamTrouble);
    const partitions = this.#team?.parts.length ?? this.#settings.partitions;
    const worker: Running = {
      member,
      client,
      partitions,
      leave: new AbortController(),
      jobs: new Set(),
      hasWorked: false,
    };
    const ttl = random.pick([1000, 1500]);
    const terms = { member, partitions, ttl, handover: random.pick([0, 300, ttl]), signal: worker.leave.signal };
    const handle = async (job: Job) => {
      worker.hasWorked = true;
      worker.jobs.add(job);
      await work(load, client, job).catch((error) => world.scheduler.fail(error));
      worker.jobs.delete(job);
    };
    const live = async () => {
      try {
        await (random.chance(0.7) ? sdkWorker(load) : plainWorker)(client, terms, handle);
      } catch (error) {
        if (!(error instanceof QuorateError)) throw error;
        world.note(client.name, error.message);
        must(this.#mayEnd(worker, error), "a worker sits out every fault", () => `${client.name}: ${error.message}`);
      }
      this.#running.delete(worker);
      client.stream.close();
    };
    this.#running.add(worker);
    client.process.clock.soon(() => world.spawn(live()));
    return worker;
  }
}
