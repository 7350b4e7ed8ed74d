import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import { type Command, CommandSchema, type Result, SessionSchema } from "@quorate/api/v1/ownership";
import type { Authority, Caller, Refusable } from "@quorate/authority/logic";
import { traceIdOf } from "@quorate/state";
import { currentBuild } from "../builds/current.ts";
import { must } from "../checks/violation.ts";
import { describeResult } from "../model/describe.ts";
import type { Load } from "./load.ts";

export type Kind = MessageInitShape<typeof CommandSchema>["kind"];

export const commandOf = (kind: Kind): Command => create(CommandSchema, { kind });

/** Sends an operation until its outcome is known, if it may be retried, and compares it with the model. */
export async function perform(
  load: Load,
  actor: string,
  retryable: boolean,
  send: (authority: Authority, caller: Caller) => Promise<Refusable<Result[]>>,
): Promise<Result[] | undefined> {
  const { world, referee } = load;
  const traceparent = world.traceparent();
  const operation = traceIdOf(traceparent);
  const { ledger } = referee;
  for (let attempt = 1; attempt <= (retryable ? 3 : 1); attempt++) {
    const upgraded = referee.ledger.model.version > 1;
    const { value, refusal, checkable, build } = await load.call(actor, send, { traceparent });
    const refusals = value ? value.map((result) => result.refusal) : [refusal];
    must(
      !(upgraded && checkable && build === currentBuild) ||
        refusals.every((each) => each?.reason !== Reason.UPGRADE_NEEDED),
      "nothing is too new once the upgrade has finished",
      () => `${actor} was told otherwise`,
    );
    if (refusal?.reason === Reason.OUTCOME_UNKNOWN) continue;
    const unknownToIt = refusal?.reason === Reason.INVALID_REQUEST && build !== currentBuild;
    if (refusal && (unknownToIt || cameBeforeTheLog(load, refusal))) {
      if (attempt === 1 && !unknownToIt) referee.notCommitted(operation);
      return undefined;
    }
    // In a batch, an empty command keeps the place of one that is too new.
    const told = value ? value.map(describeResult).join() : describeResult({ refusal });
    const got = told.replaceAll("UPGRADE_NEEDED", "INVALID_REQUEST");
    const wanted = ledger.model.results.get(operation) ?? [];
    must(
      !checkable || ledger !== referee.ledger || wanted.includes(got),
      "ownership histories are linearizable",
      () => `${actor} was told ${got}, not ${wanted}`,
    );
    return value;
  }
  return undefined;
}

function cameBeforeTheLog({ world, referee }: Load, { reason }: Refusal): boolean {
  // An authority may reach only the nodes that a recovery left out.
  if (reason === Reason.CLUSTER_LOST) return referee.ledger.state.generation > 1n;
  if (reason === Reason.UPGRADE_NEEDED) return world.options.build !== currentBuild;
  return reason === Reason.NO_LEADER || reason === Reason.NOT_BOOTSTRAPPED;
}

/** As a plain client does, with or without an idempotency key. */
export async function write(load: Load, actor: string, kind: Kind): Promise<Result | undefined> {
  const command = commandOf(kind);
  const request = command.kind.value;
  const keyed = request !== undefined && "idempotencyKey" in request && load.world.random.chance(0.5);
  if (keyed) request.idempotencyKey = load.world.random.id();
  const results = await perform(load, actor, keyed, async (authority, caller) => {
    const { value, refusal } = await authority.write(command, caller);
    return refusal ? { refusal } : { value: [value] };
  });
  return results?.[0];
}

/** Sends one to three commands at a time under a session, as the SDK does. */
export function createBatcher(load: Load, actor: string, choose: () => Kind): () => Promise<unknown> {
  const { random } = load.world;
  const id = random.id();
  let sequence = 0n;
  return () => {
    const session = create(SessionSchema, { id, sequence: ++sequence, floor: sequence });
    const commands = Array.from({ length: random.integer(1, 3) }, () => commandOf(choose()));
    return perform(load, actor, true, (authority, caller) => authority.writeBatch({ session, commands }, caller));
  };
}
