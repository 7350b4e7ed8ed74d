import type { StateDigest } from "@quorate/api/internal/v1/peer";
import { type Configuration, isQuorum } from "@quorate/raft";

/** The digests that each member has reported from its recorded disk. */
export type Reports = ReadonlyMap<string, readonly StateDigest[]>;

export interface Agreement {
  /** The digests that a majority of the voters share, newest first. */
  readonly agreed: readonly StateDigest[];
  /** Voters differ at a later index than any of those, and have no majority there. */
  readonly disputed: boolean;
}

/** Past `overdueThrough`, a voter that has reported nothing may still be at work, so a split is not yet a dispute. */
export function judgeDigests(configuration: Configuration, reports: Reports, overdueThrough: bigint): Agreement {
  const voters = [...new Set([...configuration.voters, ...configuration.outgoing])];
  const indexes = new Set(voters.flatMap((name) => reports.get(name) ?? []).map(({ index }) => index));
  const agreed: StateDigest[] = [];
  let disputed = false;
  for (const index of [...indexes].sort((a, b) => Number(b - a))) {
    const reportOf = (name: string): StateDigest | undefined => reports.get(name)?.find((each) => each.index === index);
    const given = voters.flatMap((name) => reportOf(name) ?? []);
    const shared = given.find(({ digest }) => isQuorum(configuration, (name) => reportOf(name)?.digest === digest));
    const split = given.some(({ digest }) => digest !== given[0]?.digest);
    if (shared) agreed.push(shared);
    else if (split && agreed.length === 0) disputed ||= given.length === voters.length || index <= overdueThrough;
  }
  return { agreed, disputed };
}

/** An index at which these digests differ from the majority's. */
export function findDivergence({ agreed }: Agreement, own: readonly StateDigest[]): bigint | undefined {
  return agreed.find(({ index, digest }) => own.some((each) => each.index === index && each.digest !== digest))?.index;
}
