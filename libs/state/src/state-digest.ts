import type { DescField } from "@bufbuild/protobuf";
import { PageSchema } from "@quorate/api/storage/v1/snapshot";
import { usedBytes } from "./byte-limit.ts";
import { Hash } from "./hash.ts";
import { freezeRows, headOf } from "./sections.ts";
import type { State } from "./state.ts";

/**
 * Sums up the state as it is now, in slices of about `rows` rows with a yield after each. Entries that
 * apply in between do not show in the result.
 *
 * Members at one cluster version must get the same digest whatever software they run. So it covers
 * fields by number, and leaves out those at their defaults.
 */
export function digestState(state: State, rows: number): Iterator<void, string> {
  const hash = new Hash();
  add(hash, planOf(PageSchema.field.head), headOf(state));
  // A snapshot leaves these out and counts them again, but entries are applied by them.
  const homes = [...state.keysByHome].sort(([a], [b]) => (a < b ? -1 : 1));
  const { waiters, results, presences, resultBytes } = state.shares;
  const bytes = [usedBytes(state), resultBytes.used, state.events.bytes];
  hash.text(JSON.stringify([homes, waiters.used, results.used, presences.used, bytes]));
  const slices = freezeRows(state, rows);
  return (function* digest(): Generator<void, string> {
    for (const slice of slices) {
      addAll(hash, planOf(PageSchema.field[slice.name]), slice.rows);
      yield;
    }
    return hash.hex();
  })();
}

/** What the digest needs of a field's descriptor, in one shape that is quick to read a million times. */
interface Plan {
  readonly number: number;
  readonly name: string;
  readonly oneof: string | undefined;
  readonly repeated: boolean;
  readonly fields: readonly Plan[] | undefined;
}

const plans = new Map<DescField, Plan>();

function planOf(field: DescField): Plan {
  const plan = plans.get(field) ?? {
    number: field.number,
    name: field.localName,
    oneof: field.oneof?.localName,
    repeated: field.fieldKind === "list",
    fields: field.message?.fields.toSorted((a, b) => a.number - b.number).map(planOf),
  };
  plans.set(field, plan);
  return plan;
}

function addAll(hash: Hash, plan: Plan, values: readonly unknown[]): void {
  for (const value of values) add(hash, plan, value);
}

function add(hash: Hash, { number, fields }: Plan, value: unknown): void {
  hash.word(number);
  if (typeof value === "string") hash.text(value);
  else if (typeof value === "bigint") hash.long(value);
  else if (fields) addMessage(hash, fields, value as Record<string, unknown>);
  else if (value instanceof Uint8Array) hash.bytes(value);
  else hash.word(Number(value));
}

function addMessage(hash: Hash, fields: readonly Plan[], message: Record<string, unknown>): void {
  for (const plan of fields) {
    const value = message[plan.oneof ?? plan.name];
    if (plan.oneof) {
      const chosen = value as { case?: string; value?: unknown };
      if (chosen.case === plan.name) add(hash, plan, chosen.value);
    } else if (plan.repeated) addAll(hash, plan, value as unknown[]);
    else if (typeof value === "object" ? plan.fields || (value as Uint8Array).length > 0 : value)
      add(hash, plan, value);
  }
  hash.word(0);
}
