/** How far a survivor's state reaches. */
export interface Reach {
  readonly blank: boolean;
  readonly generation: bigint;
  /** Its state was found to differ from the majority's. */
  readonly diverged: boolean;
  readonly lastTerm: number;
  readonly lastIndex: number;
}

/** Orders survivors for a recovery. The plan and the founder must pick the same one. */
export function furthestFirst(a: Reach, b: Reach): number {
  return (
    Number(a.blank) - Number(b.blank) ||
    Number(b.generation - a.generation) ||
    Number(a.diverged) - Number(b.diverged) ||
    b.lastTerm - a.lastTerm ||
    b.lastIndex - a.lastIndex
  );
}
