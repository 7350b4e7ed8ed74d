import { create, toBinary } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import { type Batch, BatchSchema, type Origin, OriginSchema } from "@quorate/api/storage/v1/log";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import { type Command, CommandSchema, type Result, SessionSchema } from "@quorate/api/v1/ownership";
import { checkSize, digest, isRefusal, limits, refuse, refusedResult } from "@quorate/state";
import { allAre, checkCommand, weighCommands } from "@quorate/state/operations";
import { askLeader, outcomeUnknown, refusalOf } from "./ask-leader.ts";
import type { PolledCaller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import { confirmVersion } from "./confirm-version.ts";
import { SharedBatches } from "./shared-batches.ts";

const noCommand = create(CommandSchema);
const noBatch = create(BatchSchema);
/** A command with long names counts as several in the queue. */
const bytesPerCommand = 128;

interface Checked {
  readonly origin: Origin;
  /** One for each command that fails its check. */
  readonly refusals: readonly (Refusal | undefined)[];
}

/** Sends ownership commands to the leader, again after each failover, so that they take effect once. */
export class Writes {
  readonly #cluster: Cluster;
  /** The authority's own session covers its retries of commands that came with no key. */
  readonly #sessionId: string;
  readonly #unanswered = new Set<bigint>();
  readonly #shared: SharedBatches;
  #sequence = 0n;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#sessionId = cluster.ports.random.id();
    this.#shared = new SharedBatches(cluster.ports.clock, (commands, origin, caller) =>
      this.#own({ ...noBatch, origin, commands }, caller),
    );
  }

  async one(command: Command, caller: PolledCaller, waitMs = 0): Promise<Refusable<Result>> {
    const request = command.kind.value;
    const idempotencyKey = request && "idempotencyKey" in request ? request.idempotencyKey : "";
    const commands = [command];
    const checked = await this.#check(commands, caller);
    if (isRefusal(checked)) return { refusal: checked };
    const invalid = checked.refusals[0] ?? checkSize("idempotency key", idempotencyKey, limits.idempotencyKeyBytes);
    if (invalid) return { refusal: invalid };
    const { origin } = checked;
    // An entry has one key, one trace and one waiter's ticket. With no leader, each caller waits or leaves by itself.
    const alone =
      idempotencyKey || caller.traceparent || waitMs > 0 || !this.#cluster.leader || allAre("repeatable", commands);
    const { value, refusal } = await (alone
      ? this.#alone({ ...noBatch, origin, commands, waitMs: BigInt(Math.ceil(waitMs)) }, idempotencyKey, caller)
      : this.#shared.add(command, origin, caller));
    if (refusal) return { refusal };
    const [result] = value;
    if (!result) return { refusal: outcomeUnknown };
    return result.refusal ? { refusal: result.refusal } : { value: result };
  }

  /** Each command fails alone. One that fails its check stays out of the log, where an empty one keeps its place. */
  async many(
    { session, commands }: Pick<Batch, "session" | "commands">,
    caller: PolledCaller,
  ): Promise<Refusable<Result[]>> {
    const weight = weighCommands(commands);
    if (weight > limits.batchCommands) {
      const message = `a batch holds at most ${limits.batchCommands} commands, and this one counts as ${weight}`;
      return { refusal: refuse("LIMIT_EXCEEDED", message) };
    }
    if (session ? !session.id || session.id.length > 64 : !allAre("repeatable", commands)) {
      return { refusal: refuse("INVALID_REQUEST", "commands need a session, with an ID of 1 to 64 characters") };
    }
    const checked = await this.#check(commands, caller);
    if (isRefusal(checked)) return { refusal: checked };
    const { origin, refusals } = checked;
    if (!session && refusals.every((each) => each !== undefined)) return { value: refusals.map(refusedResult) };
    const sound = commands.map((command, at) => (refusals[at] ? noCommand : command));
    const { value, refusal } = await this.send({ ...noBatch, origin, session, commands: sound }, caller);
    if (refusal) return { refusal };
    // An earlier attempt, through another authority, may have been let through. Then its result stands, refusal or not.
    const wasEmpty = (result: Result): boolean => result.refusal?.reason === Reason.INVALID_REQUEST;
    return {
      value: value.map((result, at) => (refusals[at] && wasEmpty(result) ? refusedResult(refusals[at]) : result)),
    };
  }

  async send(batch: Batch, caller: PolledCaller): Promise<Refusable<Result[]>> {
    const cluster = this.#cluster;
    // A retry must reach the log while its first attempt is still remembered.
    const deadline = Math.min(caller.deadline, cluster.now() + limits.retryMs / 3);
    const timed = { ...caller, deadline, version: cluster.version };
    let inDoubt = false;
    const doubt = (): void => {
      inDoubt = true;
    };
    const value = toBinary(BatchSchema, batch, { writeUnknownFields: false });
    const size = Math.max(weighCommands(batch.commands), Math.floor(value.length / bytesPerCommand));
    const lane = allAre("urgent", batch.commands) ? "renewals" : "commands";
    const reply = await cluster.queue.run(lane, size, timed, () =>
      askLeader(cluster, { case: "write", value }, timed, doubt),
    );
    if (reply.case === "results") return { value: reply.value.results };
    return { refusal: inDoubt ? outcomeUnknown : refusalOf(reply) };
  }

  async #check(commands: readonly Command[], caller: PolledCaller, confirmed = false): Promise<Checked | Refusal> {
    const cluster = this.#cluster;
    const { version } = cluster;
    const refusals = commands.map((command) => checkCommand(command, version));
    if (!confirmed && refusals.some((refusal) => refusal?.reason === Reason.UPGRADE_NEEDED)) {
      return (await confirmVersion(cluster, caller)) ?? this.#check(commands, caller, true);
    }
    return {
      refusals,
      origin: create(OriginSchema, { actor: caller.actor, prefix: version > 1 ? caller.prefix : "" }),
    };
  }

  #alone(
    batch: Batch & { origin: Origin },
    idempotencyKey: string,
    caller: PolledCaller,
  ): Promise<Refusable<Result[]>> {
    if (!idempotencyKey)
      return allAre("repeatable", batch.commands) ? this.send(batch, caller) : this.#own(batch, caller);
    const asked = batch.commands.map((command) => base64Encode(toBinary(CommandSchema, command))).join();
    const origin = { ...batch.origin, idempotencyKey, fingerprint: digest(asked).slice(0, 32) };
    return this.send({ ...batch, origin }, caller);
  }

  async #own(batch: Batch, caller: PolledCaller): Promise<Refusable<Result[]>> {
    const sequence = ++this.#sequence;
    this.#unanswered.add(sequence);
    const [floor] = this.#unanswered;
    const end = await this.send(
      { ...batch, session: create(SessionSchema, { id: this.#sessionId, sequence, floor }) },
      caller,
    );
    this.#unanswered.delete(sequence);
    return end;
  }
}
