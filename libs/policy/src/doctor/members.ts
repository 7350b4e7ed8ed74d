import type { Finding } from "@quorate/api/v1/findings";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health, type Member, Role } from "@quorate/api/v1/roster";
import { about, finding } from "@quorate/state/findings";
import { sameZone } from "../input.ts";
import { describeLag } from "../readiness.ts";

const addVoter = "quorate member add NAME HOST:PORT";

export function examineQuorum(status: GetStatusResponse): Finding[] {
  const voters = status.members.filter(({ role }) => role === Role.VOTER);
  const down = voters.filter(({ health }) => health !== Health.HEALTHY).map(({ name }) => name);
  if (status.quorumLost) {
    const message = `the quorum is lost without ${down.join(", ")}: start them again. Only if they are gone for good, stop the others and follow docs/recovery.md`;
    return [finding("quorum", message, "quorate status --wait-healthy", true)];
  }
  if (status.stale) {
    const message = "enough voters run, but none leads: they cannot reach each other, or an election is under way";
    return [finding("quorum", message, "quorate status --watch", true)];
  }
  const paused =
    "no lease is granted until those from before the recovery have run out: end that once no old holder runs";
  const findings = status.leasesPaused ? [finding("quorum", paused, "quorate lease resume")] : [];
  if (status.transition || (voters.length > 2 && voters.length % 2 === 1)) return findings;
  const [spare] = sparesOf(status);
  const cause =
    voters.length < 3
      ? "any voter's failure loses the quorum"
      : `${voters.length} voters tolerate no more than ${voters.length - 1}`;
  return [...findings, finding("quorum", cause, spare ? `quorate member promote ${spare.name}` : addVoter)];
}

/** `causes` says why a new connection to a member failed, where one did. */
export function examineMembers(status: GetStatusResponse, causes: ReadonlyMap<string, string>): Finding[] {
  return status.members.flatMap((member) => about(member.name, examine(status, member, causes.get(member.name))));
}

function examine(status: GetStatusResponse, member: Member, cause: string | undefined): Finding[] {
  const { name, role, health, problem, address, maintenanceUntil } = member;
  const urgent = role === Role.VOTER && !maintenanceUntil;
  const wait = "quorate status --wait-healthy";
  if (maintenanceUntil) {
    const state = health === Health.HEALTHY ? "healthy" : "not healthy";
    return [finding("members", `it is in maintenance, and ${state}`, `quorate member resume ${name}`)];
  }
  switch (health) {
    case Health.UNSPECIFIED:
    case Health.HEALTHY: {
      if (health === Health.UNSPECIFIED && problem) return [];
      const message = `its open connections work, but a new one to ${address} fails: ${cause}`;
      return cause ? [finding("members", message, wait, true)] : [];
    }
    case Health.CATCHING_UP:
      return [finding("members", `it is catching up, ${describeLag(member)}`, wait)];
    case Health.RECOVERING:
      return [finding("members", problem, wait, true)];
    case Health.DISK_LOST:
      return [
        finding("members", "it came back with an empty or damaged disk", `quorate member reseat ${name}`, urgent),
      ];
    case Health.DIVERGED:
      return [finding("digests", "its state differs from the majority's", `quorate member reseat ${name}`, true)];
    case Health.OUTDATED:
      return [finding("versions", problem, wait, urgent)];
    case Health.WRONG_IDENTITY:
      return [finding("members", problem, `quorate member update ${name} --address HOST:PORT`, urgent)];
    case Health.UNREACHABLE: {
      const [, advised] = /`(quorate [^`]+)`/.exec(problem) ?? [];
      if (advised) return [finding("members", problem, advised, urgent)];
      // A recovery left it out, and it must never run again with its data.
      if (address === "") return status.stale ? [] : [finding("members", problem, dropping(status, member), urgent)];
      const message = `it does not answer at ${address} (${cause ?? problem}): start or resume it`;
      // Without a quorum no roster change can commit.
      if (status.stale) return [finding("members", message, wait, urgent)];
      return [finding("members", `${message}; if it is gone for good, run this`, dropping(status, member), urgent)];
    }
  }
}

function dropping(status: GetStatusResponse, { name, role, zone, keys }: Member): string {
  if (role !== Role.VOTER) return `quorate member remove ${name}${keys > 0n ? ` --keys-to ${status.leader}` : ""}`;
  const spares = sparesOf(status);
  const spare = spares.find((each) => sameZone(each.zone, zone)) ?? spares[0];
  return `quorate member replace ${name} ${spare?.name ?? "NAME HOST:PORT"}`;
}

function sparesOf({ members }: GetStatusResponse): Member[] {
  return members.filter(({ role, health }) => role === Role.LEARNER && health === Health.HEALTHY);
}
