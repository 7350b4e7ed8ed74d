export class Violation extends Error {
  readonly invariant: string;

  constructor(invariant: string, detail: string) {
    super(detail ? `${invariant}: ${detail}` : invariant);
    this.invariant = invariant;
  }
}

/** The detail is a function, so that a check that holds costs no text. */
export function must(holds: unknown, invariant: string, detail?: () => string): asserts holds {
  if (!holds) throw new Violation(invariant, detail?.() ?? "");
}

export function show(value: unknown): string {
  return JSON.stringify(value, (key, part) =>
    key === "$typeName" ? undefined : typeof part === "bigint" ? `${part}` : part,
  );
}
