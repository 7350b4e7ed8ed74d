import type { Change, Member, Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import {
  changesVoters,
  checkKeys,
  checkMaintenance,
  checkSomeoneLeads,
  checkUpgrade,
  checkVoterCount,
} from "@quorate/policy";
import { isQuorum } from "@quorate/raft";
import {
  clusterVersionOf,
  heirOf,
  limits,
  maxVersionOf,
  memberOf,
  newestClusterVersion,
  refuse,
  type State,
  votersOf,
} from "@quorate/state";
import type { ConnectedServices } from "../connected-services.ts";
import type { Links } from "../peers/links.ts";
import type { Sightings } from "../peers/sightings.ts";
import type { Replica } from "../replica.ts";
import type { Proposer } from "./proposer.ts";

/** The last tenth is kept so that a flood of no-change commands cannot block a repair, or the revocation of its token. */
export function checkReceipts({ receipts }: State, change: Change, clockMs: number): Refusal | undefined {
  const room = change.roster || change.revokedToken ? limits.receipts : 0.9 * limits.receipts;
  if (!change.origin?.idempotencyKey || receipts.size < room) return undefined;
  // Receipts expire only as entries apply, so one entry is let through once the oldest is due.
  const [oldest] = receipts.values();
  if (!oldest || oldest.expiresMs <= clockMs) return undefined;
  return refuse("OVERLOADED", `the ${room} receipts kept for retries are all in use: retry later`);
}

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
  return checkVoterCount(next) ?? checkSomeoneLeads(roster, next);
}

/**
 * A configuration governs from the moment it is appended, so one whose quorum does not answer would
 * wedge the cluster. The old voters and the new must show, now, that they are there.
 */
export async function checkQuorum(
  replica: Replica,
  links: Links,
  next: Roster,
  deadline: number,
): Promise<Refusal | undefined> {
  const { raft, term, state, identity, settings } = replica;
  const moved = next.members.filter(
    ({ name, voter, address }) => voter && memberOf(state.roster, name)?.address !== address,
  );
  const entersMaintenance = next.members.some(
    ({ name, voter, maintenance }) =>
      voter && maintenance && maintenance.endsMs !== memberOf(state.roster, name)?.maintenance?.endsMs,
  );
  if (moved.length === 0 && !entersMaintenance && !changesVoters(state.roster, next)) return undefined;
  const round = raft.beginRound();
  const giveUpAt = Math.min(deadline, replica.now() + settings.electionMs);
  replica.wake();

  const arrived = new Set<string>();
  const lookFor = async ({ name, address, disk }: Member): Promise<void> => {
    if ((await links.hello(links.to(address)))?.profile?.identity?.disk === disk) arrived.add(name);
    replica.wake();
  };
  for (const member of moved) replica.spawn(lookFor(member));
  const answers = (name: string): boolean => {
    if (moved.some((member) => member.name === name)) return arrived.has(name);
    const progress = raft.progressOf(name);
    return name === identity.name || (progress !== undefined && progress.round >= round && progress.streaming);
  };
  const sets = { voters: votersOf(next), outgoing: votersOf(state.roster) };
  const incoming = sets.voters.filter((name) => !sets.outgoing.includes(name));
  const safe = (): boolean => isQuorum(sets, answers) && incoming.every(answers);
  // A voter that froze a moment ago still looks healthy in the view that was reviewed.
  const exposed = (): Refusal | undefined => (entersMaintenance ? checkMaintenance(next, answers) : undefined);
  await replica.until(() => !replica.leads(term) || (safe() && !exposed()), giveUpAt);
  if (safe()) return exposed();

  const absent = incoming.find((name) => !answers(name));
  if (absent) return refuse("LEARNER_NOT_READY", `${absent} is not answering the leader`);
  const silent = [...new Set([...sets.outgoing, ...sets.voters])].filter((name) => !answers(name)).join(", ");
  const advice = "wait for them, bring them back, or remove or replace them first";
  return refuse(
    "QUORUM_AT_RISK",
    `without ${silent}, not answering or still catching up, the change would leave no quorum: ${advice}`,
  );
}

/** Leaves the proposer paused, since an assignment that is in the log but not applied would slip past the check. */
export async function checkOrphans(
  replica: Replica,
  proposer: Proposer,
  next: Roster,
  change: Change,
  deadline: number,
): Promise<Refusal | undefined> {
  const { state, raft, term } = replica;
  const heirless = state.roster.members.filter(
    ({ name }) => !memberOf(next, name) && !memberOf(next, heirOf(change, name)),
  );
  if (heirless.length === 0) return undefined;
  proposer.pause();
  const { lastIndex } = raft.log;
  await replica.until(() => !replica.leads(term) || replica.applied >= lastIndex, deadline);
  if (replica.applied < lastIndex) return refuse("NO_LEADER", "the leader cannot commit: see `quorate status`");
  const home = heirless.find(({ name }) => state.keysByHome.get(name));
  const how = change.command === "apply" ? "under `heirs` in the file" : undefined;
  return home && checkKeys(home.name, state.keysByHome.get(home.name) ?? 0, "", how);
}

/** The cluster version rises only once every member has said, now and from its own disk, that it can follow. */
export async function checkClusterVersion(
  replica: Replica,
  sightings: Sightings,
  services: ConnectedServices,
  next: Roster,
): Promise<Refusal | undefined> {
  const version = clusterVersionOf(next);
  if (version === replica.clusterVersion) return undefined;
  if (version < replica.clusterVersion) return refuse("INVALID_REQUEST", "the cluster version never falls");
  const ask = async (member: Member): Promise<number> => {
    if (member.name === replica.identity.name) return newestClusterVersion;
    const profile = member.address === "" ? undefined : await sightings.look(member);
    const isMember = profile?.identity?.name === member.name && ["", profile.identity.disk].includes(member.disk);
    return isMember ? maxVersionOf(profile) : 0;
  };
  const progress = await Promise.all(
    next.members.map(async (member) => ({ name: member.name, maxClusterVersion: await ask(member) })),
  );
  return checkUpgrade({ progress, services: services.list() }, version);
}
