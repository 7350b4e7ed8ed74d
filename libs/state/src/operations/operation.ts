import type { DescMessage, DescMethodUnary, MessageShape } from "@bufbuild/protobuf";
import type { Batch } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Command, Query, Result } from "@quorate/api/v1/ownership";
import type { ApplyContext } from "../context.ts";
import { carryOut, type Plan } from "../plan.ts";

export type CommandKind = NonNullable<Command["kind"]["case"]>;
export type QueryKind = NonNullable<Query["kind"]["case"]>;

type Fields<Schema extends DescMessage> = Omit<MessageShape<Schema>, "$typeName" | "$unknown">;

/** Everything about one RPC on keys, leases, records or groups. The SDK, the authority and the state machine all work from it. */
interface Definition<I extends DescMessage, O extends DescMessage> {
  readonly method: DescMethodUnary<I, O>;
  readonly scope: "ownership:read" | "ownership:write";
  /** The cluster version that introduced it. */
  readonly version: number;
  /** The same for each field of its request. */
  readonly fields: Record<keyof Fields<I>, number>;
  /** It keeps or frees what a caller already holds, so it has a reserve and goes first. */
  readonly urgent?: boolean;
  /** The names that it touches, all of which a token's prefix must cover. */
  names(request: MessageShape<I>): readonly string[];
  /** What can be said against the request without looking at the state. */
  check(request: MessageShape<I>): Refusal | undefined;
  /** A check that is newer than the operation. Entries that fail it may be in a log, and must apply as they did. */
  checkAtEdge?(request: MessageShape<I>): Refusal | undefined;
  /** The request asks for something that only a unary call offers, so it cannot share a batch. */
  needsOwnCall?(request: MessageShape<I>): boolean;
  /** The response for a result that holds no refusal. */
  respond(result: Result, request: MessageShape<I>): Fields<O> | Refusal;
}

export interface CommandOperation<
  Kind extends CommandKind = CommandKind,
  I extends DescMessage = DescMessage,
  O extends DescMessage = DescMessage,
> extends Definition<I, O> {
  /** Its case in `Command`. */
  readonly command: Kind;
  /** Applying it twice does no harm, so no result needs to be kept for a retry. */
  readonly repeatable?: boolean;
  /** It only makes the state smaller, so it passes however full that is. */
  readonly deletes?: boolean;
  /** How many commands it counts as in a batch, if more than 1. */
  weigh?(request: MessageShape<I>): number;
  /** Runs on every node, once `check` has passed. */
  apply(context: ApplyContext, request: MessageShape<I>, batch: Batch): Result;
}

/** A command that decides before it changes anything, as the parts of a transaction must. */
export interface PlannedOperation<
  Kind extends CommandKind = CommandKind,
  I extends DescMessage = DescMessage,
  O extends DescMessage = DescMessage,
> extends CommandOperation<Kind, I, O> {
  plan(context: ApplyContext, request: MessageShape<I>, batch: Batch): Plan | Refusal;
}

export interface QueryOperation<I extends DescMessage = DescMessage, O extends DescMessage = DescMessage>
  extends Definition<I, O> {
  query(request: MessageShape<I>): Pick<Query, "kind"> & Partial<Pick<Query, "epoch" | "detailed">>;
}

export type Operation = CommandOperation | QueryOperation;

export function definePlanned<Kind extends CommandKind, I extends DescMessage, O extends DescMessage>(
  definition: Omit<PlannedOperation<Kind, I, O>, "apply">,
): PlannedOperation<Kind, I, O> {
  return { ...definition, apply: (context, request, batch) => carryOut(definition.plan(context, request, batch)) };
}

// These two only infer the types of the request and the response from `method`.

export function defineCommand<Kind extends CommandKind, I extends DescMessage, O extends DescMessage>(
  definition: CommandOperation<Kind, I, O>,
): CommandOperation<Kind, I, O> {
  return definition;
}

export function defineQuery<I extends DescMessage, O extends DescMessage>(
  definition: QueryOperation<I, O>,
): QueryOperation<I, O> {
  return definition;
}
