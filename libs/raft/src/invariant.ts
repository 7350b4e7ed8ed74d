/** A broken invariant stops the node: going on could lose committed data. */
export function invariant(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(`broken invariant: ${what}`);
}
