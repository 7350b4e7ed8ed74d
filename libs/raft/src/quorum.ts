import type { Configuration } from "./types.ts";

export type Voters = Pick<Configuration, "voters" | "outgoing">;
export type Tally = "won" | "lost" | "pending";

export function majorityOf(voters: number): number {
  return Math.floor(voters / 2) + 1;
}

/** The highest value that a quorum has reached. A joint quorum is a majority of each set. */
export function quorumValue({ voters, outgoing }: Voters, reached: (name: string) => number): number {
  const value = majorityValue(voters, reached);
  return outgoing.length === 0 ? value : Math.min(value, majorityValue(outgoing, reached));
}

export function isQuorum(voters: Voters, agrees: (name: string) => boolean): boolean {
  return quorumValue(voters, (name) => Number(agrees(name))) === 1;
}

/** A vote is lost once the missing answers could no longer win it. */
export function tally(voters: Voters, voteOf: (name: string) => boolean | undefined): Tally {
  if (isQuorum(voters, (name) => voteOf(name) === true)) return "won";
  return isQuorum(voters, (name) => voteOf(name) !== false) ? "pending" : "lost";
}

function majorityValue(names: readonly string[], reached: (name: string) => number): number {
  const descending = names.map(reached).sort((a, b) => b - a);
  return descending[majorityOf(names.length) - 1] ?? 0;
}
