import type { Member, Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { changesVoters, checkVoterCount } from "@quorate/policy";
import { isQuorum } from "@quorate/raft";
import { memberOf, refuse, type State, votersOf } from "@quorate/state";
import type { Introductions } from "../peers/introductions.ts";
import type { Replica } from "../replica.ts";

export function checkRoster({ roster, retiredDisks }: State, next: Roster): Refusal | undefined {
  for (const { name, disk, voter } of next.members) {
    const before = memberOf(roster, name);
    if (before?.disk === disk) continue;
    if (retiredDisks.has(disk)) {
      return refuse(
        "IDENTITY_MISMATCH",
        `that disk of ${name} was removed for good: restart it with an empty data directory`,
      );
    }
    if (voter || before?.voter)
      return refuse("INVALID_REQUEST", `${name} must be a learner while its disk is recorded`);
  }
  return checkVoterCount(next);
}

/**
 * A configuration governs from the moment it is appended, so one whose quorum does not answer would
 * wedge the cluster. The old voters and the new must show, now, that they are there.
 */
export async function checkQuorum(
  replica: Replica,
  introductions: Introductions,
  next: Roster,
  deadline: number,
): Promise<Refusal | undefined> {
  const { raft, term, state, identity, settings } = replica;
  const moved = next.members.filter(
    ({ name, voter, address }) => voter && memberOf(state.roster, name)?.address !== address,
  );
  if (moved.length === 0 && !changesVoters(state.roster, next)) return undefined;
  const round = raft.beginRound();
  const giveUpAt = Math.min(deadline, replica.now() + settings.electionMs);
  replica.wake();

  const arrived = new Set<string>();
  for (const member of moved) replica.spawn(lookFor(replica, introductions, member, arrived));
  const answers = (name: string): boolean => {
    if (moved.some((member) => member.name === name)) return arrived.has(name);
    const progress = raft.progressOf(name);
    return name === identity.name || (progress !== undefined && progress.round >= round && progress.streaming);
  };
  const sets = { voters: votersOf(next), outgoing: votersOf(state.roster) };
  const incoming = sets.voters.filter((name) => !sets.outgoing.includes(name));
  const safe = (): boolean => isQuorum(sets, answers) && incoming.every(answers);
  await replica.until(() => !replica.leads(term) || safe(), giveUpAt);
  if (safe()) return undefined;

  const absent = incoming.find((name) => !answers(name));
  if (absent) return refuse("LEARNER_NOT_READY", `${absent} is not answering the leader`);
  const silent = [...new Set([...sets.outgoing, ...sets.voters])].filter((name) => !answers(name)).join(", ");
  const advice = "wait for them, bring them back, or remove or replace them first";
  return refuse(
    "QUORUM_AT_RISK",
    `without ${silent}, not answering or still catching up, the change would leave no quorum: ${advice}`,
  );
}

async function lookFor(
  replica: Replica,
  introductions: Introductions,
  member: Member,
  arrived: Set<string>,
): Promise<void> {
  const introduction = await introductions.hello(member.address);
  if (introduction?.profile?.identity?.disk === member.disk) arrived.add(member.name);
  replica.wake();
}
