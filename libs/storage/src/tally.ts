/** What a node's database holds, in brief. Each is 0 if there is no such row. */
export interface Extent {
  readonly lastIndex: number;
  /** The checksums of these two rows. */
  readonly identity: number;
  readonly hardState: number;
}

/** Stored with each commit, to show when rows have gone missing. */
export interface Tally extends Extent {
  readonly commits: number;
}

/** Whether the database holds less than it once synced. `counted` is from its commit counter. */
export function hasLostData(stored: Tally | undefined, found: Extent, counted: number): boolean {
  if (counted > (stored?.commits ?? 0)) return true;
  if (!stored) return false;
  // Quorate 0.1 leaves the tally as it was. It never shortens the log without changing one of these.
  const changed = (["identity", "hardState"] as const).filter((row) => found[row] !== stored[row]);
  return changed.length === 0 ? found.lastIndex < stored.lastIndex : changed.some((row) => found[row] === 0);
}
