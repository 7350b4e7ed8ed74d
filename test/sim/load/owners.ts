import { create, equals, type MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Reason } from "@quorate/api/v1/errors";
import {
  AcquireLeaseRequestSchema,
  type Command,
  CommandSchema,
  EventSchema,
  QuerySchema,
  type Result,
  SessionSchema,
  WatchRequestSchema,
} from "@quorate/api/v1/ownership";
import type { Authority, Caller, Refusable } from "@quorate/authority/logic";
import { traceIdOf } from "@quorate/state";
import { describeResult } from "../checks/model.ts";
import { must, show } from "../checks/violation.ts";
import type { Load } from "./load.ts";

const keys = ["a", "b", "c", "d", "e"];
const leases = ["x", "y"];
/** What a holder takes off its time for the drift of clocks. */
const margin = 0.05;

const commandOf = (kind: MessageInitShape<typeof CommandSchema>["kind"]) => create(CommandSchema, { kind });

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
    const { value, refusal, checkable } = await load.call(actor, send, { traceparent });
    if (refusal?.reason === Reason.OUTCOME_UNKNOWN) continue;
    // An authority may reach only the nodes that a recovery left out.
    const outlived = refusal?.reason === Reason.CLUSTER_LOST && referee.ledger.state.generation > 1n;
    if (outlived || refusal?.reason === Reason.NO_LEADER || refusal?.reason === Reason.NOT_BOOTSTRAPPED) {
      if (attempt === 1) referee.notCommitted(operation);
      return undefined;
    }
    const got = value ? value.map(describeResult).join() : describeResult({ refusal });
    const wanted = ledger.model.results.get(operation)?.join();
    const invariant = "ownership histories are linearizable";
    must(
      !checkable || ledger !== referee.ledger || got === wanted,
      invariant,
      () => `${actor} was told ${got}, not ${wanted}`,
    );
    return value;
  }
  return undefined;
}

export function write(load: Load, actor: string, command: Command): Promise<Result[] | undefined> {
  const keyed = load.world.random.chance(0.5);
  if (keyed && command.kind.value) command.kind.value.idempotencyKey = load.world.random.id();
  return perform(load, actor, keyed, async (authority, caller) => {
    const { value, refusal } = await authority.write(command, caller);
    return refusal ? { refusal } : { value: [value] };
  });
}

/** Changes keys as a plain client and as the SDK do, and reads keys and leases. */
export function addKeyClient(load: Load, actor: string, pauseMs: number): void {
  const { world, referee } = load;
  const { random } = world;
  const id = random.id();
  let sequence = 0n;
  const choose = (): Command => {
    const key = random.pick(keys);
    const home = random.pick(referee.ledger.state.roster.members)?.name ?? "nobody";
    const expectedEpoch = random.chance(0.3) ? referee.ledger.model.keys.get(key)?.epoch : undefined;
    const kind = random.pick(["assign", "assign", "transfer", "advance", "advance", "forget"] as const);
    return commandOf({ case: kind, value: { key, home, expectedEpoch } });
  };
  const batch = () => {
    const session = create(SessionSchema, { id, sequence: ++sequence, floor: sequence });
    const commands = Array.from({ length: random.integer(1, 3) }, choose);
    return perform(load, actor, true, (authority, caller) => authority.writeBatch({ session, commands }, caller));
  };
  load.repeat(pauseMs, () => random.pick([batch, () => write(load, actor, choose()), () => read(load, actor)])());
}

export async function read(load: Load, actor: string): Promise<void> {
  const { ledger } = load.referee;
  const from = ledger.index;
  const kinds = [
    ...keys.map((value) => ({ case: "key", value })),
    ...leases.map((value) => ({ case: "lease", value })),
  ];
  const queries = kinds.map((kind) => create(QuerySchema, { kind }));
  const { value, checkable } = await load.call(actor, (authority, caller) => authority.read(queries, false, caller));
  for (const [at, result] of checkable && value ? value.entries() : []) {
    const subject = `${kinds[at].case} ${kinds[at].value}`;
    const seen = describeResult(result);
    must(
      ledger.model.hadValue(subject, seen, from),
      "reads are linearizable",
      () => `${subject} was ${seen} after index ${from}`,
    );
  }
}

/** Holds leases by the rules in the protos, and tells the referee whenever it believes that it does. */
export function addHolder(load: Load, holder: string, pauseMs: number): void {
  const { world, referee } = load;
  const { random } = world;
  load.repeat(pauseMs, async () => {
    const name = random.pick(leases);
    const ttlMs = random.pick([1000, 1500]);
    const fields = { name, holder, ttl: durationFromMs(ttlMs), wait: random.chance(0.5), idempotencyKey: random.id() };
    const request = create(AcquireLeaseRequestSchema, fields);
    const believe = (sentAt: number) => {
      const until = sentAt + ttlMs * (1 - margin);
      if (until > world.now) referee.believe(name, holder, until);
    };
    const askedAt = world.now;
    const { value } = await load.call(holder, (authority, caller) =>
      authority.write(commandOf({ case: "acquire", value: request }), caller),
    );
    if (!value?.lease) return;
    if (value.ticket) world.reached("a lease went to the first in line");
    else believe(askedAt);
    const held = { name, epoch: value.lease.epoch };
    for (let renewals = random.integer(0, 3); renewals > 0 && load.running; renewals--) {
      await world.sleep(ttlMs * random.pick([0, 0.3, 0.6, random.between(0.98, 1.15)]));
      const sentAt = world.now;
      if (await write(load, holder, commandOf({ case: "renew", value: held }))) believe(sentAt);
    }
    if (random.chance(0.4)) return;
    if (referee.beliefs.get(name)?.holder === holder) referee.beliefs.delete(name);
    await write(load, holder, commandOf({ case: "release", value: held }));
  });
}

/** Follows every event, resuming by revision whenever its stream ends. */
export function addWatcher(load: Load, actor: string): void {
  const { world, referee } = load;
  let revision: bigint | undefined;
  load.repeat(300, async () => {
    const gateway = world.random.pick(world.gateways);
    const request = create(WatchRequestSchema, { afterRevision: revision });
    for await (const { value, refusal } of gateway.authority.watch(request, world.caller(gateway, actor, 0))) {
      if (refusal?.reason === Reason.REVISION_COMPACTED) revision = undefined;
      if (!value) return;
      // The referee hears of a commit at the end of the step that made it.
      await world.sleep(0);
      const { events, revision: newest } = referee.ledger.state;
      for (const event of value.events) {
        must(
          event.revision === (revision ?? 0n) + 1n,
          "a watch has no gap or repeat",
          () => `${event.revision} after ${revision}`,
        );
        const committed = events.at(events.length - 1 - Number(newest - event.revision));
        must(!committed || equals(EventSchema, committed, event), "a watch shows what was committed", () =>
          show(event),
        );
        revision = event.revision;
      }
      revision = value.revision;
      if (!load.running || world.random.chance(0.05)) return;
    }
  });
}
