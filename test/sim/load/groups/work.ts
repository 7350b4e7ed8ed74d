import { QuorateError } from "@quorate/client/errors";
import { must } from "../../checks/violation.ts";
import { textOf } from "../../model/describe.ts";
import type { Load } from "../load.ts";
import { groupName } from "../names.ts";
import type { SdkClient } from "../sdk/client.ts";

/** What a worker's handler is given. */
export interface Job {
  readonly partition: number;
  readonly epoch: bigint;
  readonly signal: AbortSignal;
  readonly checkpoint: Uint8Array | undefined;
  save(checkpoint: string): Promise<void>;
  /** Whether the worker takes the partition for its own at this instant. */
  believes(): boolean;
}

export interface Terms {
  readonly member: string;
  readonly partitions: number;
  readonly ttl: number;
  readonly handover: number;
  /** Asks the worker to hand everything over, and leave. */
  readonly signal: AbortSignal;
}

/** Takes part in the group until it has left. Rejects at a refusal that is final. */
export type Participant = (client: SdkClient, terms: Terms, handle: (job: Job) => Promise<void>) => Promise<void>;

const countIn = (text: string | undefined) => Number.parseInt(text || "0", 10);

/** Counts on from the checkpoint. Now and then it is far too slow to stop, and saves all the same. */
export async function work(load: Load, client: SdkClient, job: Job): Promise<void> {
  const { world, referee } = load;
  const { random } = world;
  const { partition, epoch, signal, checkpoint } = job;
  const name = `${groupName}/${partition}`;
  const ledger = referee.ledgerAt(epoch);
  const { checkpoints, released } = ledger.model.groups;
  const stored = checkpoints.get(epoch) ?? [];
  const about = () => `${client.name} has ${name} at epoch ${epoch} and count ${count}, where the log has [${stored}]`;
  let running = true;
  const lasts = () => running && client.process.alive && job.believes();
  const believe = () => referee.owners.add({ name, epoch, holder: client.name, limit: 1, lasts });
  let count = countIn(textOf(checkpoint));
  const save = async () => {
    const saving = ++count;
    const text = `${saving} at ${epoch}`;
    try {
      await job.save(text);
    } catch (error) {
      if (!(error instanceof QuorateError)) throw error;
      // A recovery may lose both the save and its result.
      const refused = error.reason === "STALE_EPOCH" && ledger === referee.ledger && !referee.recovering;
      must(!refused || !stored.includes(text), "a checkpoint that was refused is not stored", about);
      return;
    }
    // A recovery may replay a save that had not committed, and a retry then gets that answer.
    const saves = referee.ledgers.flatMap(({ model }) => model.groups.checkpoints.get(epoch)?.slice(1) ?? []);
    const kept = saves.some((each) => countIn(each) >= saving);
    const missing = () => `${client.name} saved ${text} for ${name}, where the logs have [${saves}]`;
    must(kept, "a checkpoint that was acknowledged is stored, or a later one", missing);
  };

  world.note(client.name, `works on ${name} at epoch ${epoch}`);
  must(stored.includes(checkpoint && textOf(checkpoint)), "an owner starts from the last checkpoint", about);
  if (checkpoint) world.reached("an owner started from a checkpoint");
  while (!signal.aborted) {
    believe();
    await client.sleep(random.scale(200, 2500), signal);
    if (load.running && !signal.aborted) world.spawn(save());
  }
  believe();
  if (load.running && random.chance(0.15)) await client.sleep(random.between(300, 3500));
  if (load.running && random.chance(0.7)) await save();
  running = false;
  must(!released.has(epoch), "a worker lets go of a partition only once its work has stopped", about);
  world.note(client.name, `stops work on ${name} at epoch ${epoch}`);
}
