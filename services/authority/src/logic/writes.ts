import { create, toBinary } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import { type Batch, BatchSchema, OriginSchema } from "@quorate/api/storage/v1/log";
import { type Command, CommandSchema, type Result, SessionSchema } from "@quorate/api/v1/ownership";
import { checkSize, digest, limits, refuse, refusedResult } from "@quorate/state";
import { checkCommand } from "@quorate/state/operations";
import { askLeader, outcomeUnknown, refusalOf } from "./ask-leader.ts";
import type { Caller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";

const noCommand = create(CommandSchema);

/** Sends ownership commands to the leader, again after each failover, so that they take effect once. */
export class Writes {
  readonly #cluster: Cluster;
  /** The authority's own session covers its retries of commands that came with no key. */
  readonly #sessionId: string;
  readonly #unanswered = new Set<bigint>();
  #sequence = 0n;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#sessionId = cluster.ports.random.id();
  }

  async one(command: Command, caller: Caller, waitMs = 0): Promise<Refusable<Result>> {
    const idempotencyKey = command.kind.value?.idempotencyKey ?? "";
    const invalid =
      checkCommand(command, this.#cluster.version) ??
      checkSize("idempotency key", idempotencyKey, limits.idempotencyKeyBytes);
    if (invalid) return { refusal: invalid };
    const batch = create(BatchSchema, { commands: [command], waitMs: BigInt(Math.ceil(waitMs)) });
    const { value, refusal } = await (idempotencyKey
      ? this.#keyed(batch, idempotencyKey, caller)
      : this.#own(batch, caller));
    if (refusal) return { refusal };
    const [result] = value;
    if (!result) return { refusal: outcomeUnknown };
    return result.refusal ? { refusal: result.refusal } : { value: result };
  }

  /** Each command fails alone. One that fails its check stays out of the log, where an empty one keeps its place. */
  async many({ session, commands }: Pick<Batch, "session" | "commands">, caller: Caller): Promise<Refusable<Result[]>> {
    if (commands.length > limits.batchCommands) {
      return { refusal: refuse("LIMIT_EXCEEDED", `a batch holds at most ${limits.batchCommands} commands`) };
    }
    if (!session?.id || session.id.length > 64) {
      return { refusal: refuse("INVALID_REQUEST", "commands need a session, with an ID of 1 to 64 characters") };
    }
    const origin = create(OriginSchema, { actor: caller.actor });
    const refusals = commands.map((command) => checkCommand(command, this.#cluster.version));
    const checked = commands.map((command, at) => (refusals[at] ? noCommand : command));
    const { value, refusal } = await this.send(
      { $typeName: "quorate.storage.v1.Batch", origin, session, commands: checked, waitMs: 0n },
      caller,
    );
    if (refusal) return { refusal };
    // An earlier attempt, through another authority, may have been let through. Then its result stands.
    return {
      value: value.map((result, at) => (result.refusal && refusals[at] ? refusedResult(refusals[at]) : result)),
    };
  }

  async send(batch: Batch, caller: Caller): Promise<Refusable<Result[]>> {
    const cluster = this.#cluster;
    // A retry must reach the log while its first attempt is still remembered.
    const deadline = Math.min(caller.deadline, cluster.now() + limits.retryMs / 3);
    let inDoubt = false;
    const doubt = (): void => {
      inDoubt = true;
    };
    const reply = await askLeader(
      cluster,
      { case: "write", value: toBinary(BatchSchema, batch, { writeUnknownFields: false }) },
      { ...caller, deadline },
      doubt,
    );
    if (reply.case === "results") return { value: reply.value.results };
    return { refusal: inDoubt ? outcomeUnknown : refusalOf(reply) };
  }

  #keyed(batch: Batch, idempotencyKey: string, caller: Caller): Promise<Refusable<Result[]>> {
    const asked = batch.commands.map((command) => base64Encode(toBinary(CommandSchema, command))).join();
    const origin = create(OriginSchema, {
      actor: caller.actor,
      idempotencyKey,
      fingerprint: digest(asked).slice(0, 32),
    });
    return this.send({ ...batch, origin }, caller);
  }

  async #own(batch: Batch, caller: Caller): Promise<Refusable<Result[]>> {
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
