import type { Refusal } from "@quorate/api/v1/errors";
import type { Condition } from "@quorate/api/v1/records";
import { grantAt, grantsOf } from "./grants.ts";
import { limits } from "./limits.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import { checkName } from "./validation.ts";

export function namesInConditions(conditions: readonly Condition[]): string[] {
  return conditions.map(({ subject }) => subject.value ?? "");
}

export function checkConditionCount(count: number): Refusal | undefined {
  if (count <= limits.conditions) return undefined;
  return refuse("LIMIT_EXCEEDED", `the request has ${count} conditions, and the limit is ${limits.conditions}`);
}

export function checkConditions(conditions: readonly Condition[]): Refusal | undefined {
  return (
    checkConditionCount(conditions.length) ??
    firstFailure(conditions, ({ subject }) =>
      subject.case
        ? checkName(`${subject.case}'s name`, subject.value)
        : refuse("INVALID_REQUEST", "it names no key, lease, record or group"),
    )
  );
}

/** The first condition that does not hold. */
export function testConditions(state: State, conditions: readonly Condition[]): Refusal | undefined {
  return firstFailure(conditions, (condition) => testCondition(state, condition));
}

export function testCondition(state: State, condition: Omit<Condition, "$typeName">): Refusal | undefined {
  const { subject, epoch, partition } = condition;
  const found = currentEpoch(state, condition);
  if (found === epoch) return undefined;
  const what = `${subject.case === "group" ? `partition ${partition} of ` : ""}${subject.case} ${JSON.stringify(subject.value)}`;
  const absent = subject.case === "record" || subject.case === "key" ? "absent" : "free";
  const say = (at: bigint): string => (at ? `at ${subject.case === "record" ? "version" : "epoch"} ${at}` : absent);
  const reason = epoch === 0n || subject.case === "record" ? "CONDITION_FAILED" : "STALE_EPOCH";
  return { ...refuse(reason, `${what} is ${say(found)}, not ${say(epoch)}`), epoch: found };
}

function currentEpoch(state: State, { subject, epoch, partition }: Omit<Condition, "$typeName">): bigint {
  switch (subject.case) {
    case "key":
      return state.keys.get(subject.value)?.epoch ?? 0n;
    case "lease":
      return (grantAt(state, subject.value, epoch) ?? grantsOf(state, subject.value)[0])?.lease?.epoch ?? 0n;
    case "record":
      return state.dataRecords.get(subject.value)?.version ?? 0n;
    case "group":
      return state.groups.get(subject.value)?.partitions[partition]?.epoch ?? 0n;
    case undefined:
      return 0n;
  }
}

function firstFailure(
  conditions: readonly Condition[],
  test: (condition: Condition) => Refusal | undefined,
): Refusal | undefined {
  for (const [condition, each] of conditions.entries()) {
    const refusal = test(each);
    if (refusal) return { ...refusal, message: `condition ${condition}: ${refusal.message}`, condition };
  }
  return undefined;
}
