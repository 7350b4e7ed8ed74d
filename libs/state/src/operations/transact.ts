import type { Refusal } from "@quorate/api/v1/errors";
import { OwnershipService, type Result, type TransactOperation, type TransactRequest } from "@quorate/api/v1/ownership";
import { checkConditionCount, checkConditions, namesInConditions, testConditions } from "../conditions.ts";
import { limits } from "../limits.ts";
import { growing, type Plan } from "../plan.ts";
import { isRefusal, refuse } from "../refusal.ts";
import { noResult } from "../results.ts";
import { advanceKey, assignKey, forgetKey, transferKey } from "./keys.ts";
import { acquireLease, releaseLease, renewLease, setLeaseValue } from "./leases.ts";
import { definePlanned, type PlannedOperation } from "./operation.ts";
import { deleteRecord, putRecord } from "./records.ts";

type Kind = NonNullable<TransactOperation["kind"]["case"]>;

/** What a transaction can hold, and the sort of thing that the first of each one's names is. */
const parts: Record<Kind, readonly [operation: PlannedOperation, subject: string]> = {
  assign: [assignKey, "key"],
  transfer: [transferKey, "key"],
  advance: [advanceKey, "key"],
  forget: [forgetKey, "key"],
  acquire: [acquireLease, "lease"],
  renew: [renewLease, "lease"],
  release: [releaseLease, "lease"],
  setLeaseValue: [setLeaseValue, "lease"],
  putRecord: [putRecord, "record"],
  deleteRecord: [deleteRecord, "record"],
};

export const transact = definePlanned({
  method: OwnershipService.method.transact,
  command: "transact",
  scope: "ownership:write",
  version: 2,
  fields: { conditions: 2, operations: 2, idempotencyKey: 2 },
  names: ({ conditions, operations }) => [
    ...namesInConditions(conditions),
    ...operations.flatMap(({ kind }) => (kind.case ? parts[kind.case][0].names(kind.value) : [])),
  ],
  weigh: (request) => 1 + request.operations.length + countConditions(request),
  check: (request) =>
    checkConditionCount(countConditions(request)) ??
    checkConditions(request.conditions) ??
    checkOperations(request.operations),
  // No two operations have one subject, so a plan made against the state before them all is still good at its turn.
  plan(context, { conditions, operations }, batch) {
    const failed = testConditions(context.state, conditions);
    if (failed) return failed;
    const plans: Plan[] = [];
    const atOnce = { ...batch, waitMs: 0n };
    for (const [at, { kind }] of operations.entries()) {
      if (!kind.case) continue;
      const plan = parts[kind.case][0].plan(context, kind.value, atOnce);
      if (isRefusal(plan)) return inOperation(at, plan);
      plans.push(plan);
    }
    const total = (part: "names" | "bytes"): number => plans.reduce((sum, plan) => sum + plan[part], 0);
    return growing(context.state, total("names"), total("bytes"), () => runAll(plans));
  },
  respond: ({ transaction }) => ({ results: transaction?.results ?? [] }),
});

function runAll(plans: readonly Plan[]): Result {
  const results = plans.map((plan) => {
    const { ownership, lease, record, created } = plan.run();
    return { $typeName: "quorate.v1.TransactResult" as const, ownership, lease, record, created };
  });
  return { ...noResult, transaction: { $typeName: "quorate.v1.TransactResponse", results } };
}

function countConditions({ conditions, operations }: TransactRequest): number {
  return operations.reduce(
    (count, { kind }) => count + (kind.value && "conditions" in kind.value ? kind.value.conditions.length : 0),
    conditions.length,
  );
}

function checkOperations(operations: readonly TransactOperation[]): Refusal | undefined {
  if (operations.length > limits.transactOperations) {
    const message = `the transaction has ${operations.length} operations, and the limit is ${limits.transactOperations}`;
    return refuse("LIMIT_EXCEEDED", message);
  }
  const subjects = new Set<string>();
  for (const [at, operation] of operations.entries()) {
    const refusal = checkOperation(operation, subjects);
    if (refusal) return inOperation(at, refusal);
  }
  return undefined;
}

function checkOperation({ kind }: TransactOperation, subjects: Set<string>): Refusal | undefined {
  if (!kind.case) return refuse("INVALID_REQUEST", "it is empty, or of a kind that this version does not know");
  const [operation, noun] = parts[kind.case];
  const invalid = operation.check(kind.value) ?? operation.checkAtEdge?.(kind.value);
  if (invalid) return invalid;
  if (kind.value.idempotencyKey) return refuse("INVALID_REQUEST", "only the transaction can have an idempotency key");
  if (kind.case === "acquire" && kind.value.wait) return refuse("INVALID_REQUEST", "a transaction cannot wait in line");
  const subject = `${noun} ${JSON.stringify(operation.names(kind.value)[0])}`;
  if (subjects.has(subject)) return refuse("INVALID_REQUEST", `an earlier operation is already on ${subject}`);
  subjects.add(subject);
  return undefined;
}

function inOperation(operation: number, refusal: Refusal): Refusal {
  return { ...refusal, message: `operation ${operation}: ${refusal.message}`, operation };
}
