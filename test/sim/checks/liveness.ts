import { Promotion } from "@quorate/api/v1/roster";
import { hashRecord } from "@quorate/state";
import type { Host } from "../world/host.ts";
import type { World } from "../world/world.ts";
import { hasQuorum } from "./raft-checks.ts";
import type { Referee } from "./referee.ts";
import { bytesOf, sameState } from "./states.ts";
import { must } from "./violation.ts";

export const patienceMs = 30_000;

export function isLed({ leader }: World): boolean {
  return leader?.replica?.raft.established === true;
}

export function allStarted({ hosts }: World): boolean {
  return hosts.every(({ running }) => !running || running.node);
}

/** Wiped disks may have left a configuration with no quorum, which only a recovery gets past. */
export function quorumMayBeGone(world: World, { ledger }: Referee): boolean {
  const intact = new Set(world.hosts.filter((host) => !host.destroyed).map((host) => host.platter.intactId));
  const committed = ledger.entries.findLast((entry) => entry?.configuration);
  const appended = world.hosts.flatMap(({ replica }) => replica?.raft.state.log.configurationEntry ?? []);
  return [committed, ...appended.filter((entry) => entry.index >= (committed?.index ?? 0))].some(
    (entry) => entry?.configuration && !hasQuorum(entry.configuration, (disk) => intact.has(disk)),
  );
}

/** The members that run on the disk that the roster has for them. */
export function runningMembers(world: World, { ledger }: Referee) {
  return ledger.state.roster.members.flatMap((member) => {
    const host = world.hostAt(member.address);
    return host?.replica?.identity.disk === member.disk ? [{ member, host, replica: host.replica }] : [];
  });
}

/** Compares every row of a node's state with the ledger's, if they are at the same index. */
export function checkInFull({ name, running, replica }: Host, { ledger }: Referee): void {
  if (!replica?.serving || replica.applied !== ledger.index || replica.state.generation !== ledger.state.generation)
    return;
  const same = sameState(bytesOf(replica.state, running?.build), bytesOf(ledger.state));
  must(same, "states are equal at equal index", () => `${name}, in full`);
}

/** What must come about once the faults and the load have stopped. */
export async function checkSettles(world: World, referee: Referee): Promise<void> {
  const eventually = async (what: string, holds: () => unknown) => must(await world.within(patienceMs, holds), what);
  const members = () => runningMembers(world, referee);
  await eventually("every node starts", () => allStarted(world));
  await eventually("a leader is elected", () => isLed(world));
  await eventually("no joint configuration remains", () => !referee.ledger.state.nextRoster);
  await eventually("every member catches up", () =>
    members().every(({ replica }) => replica.applied === referee.ledger.index),
  );

  const { state } = referee.ledger;
  const wanted = bytesOf(state);
  for (const { member, host, replica } of members()) {
    must(
      sameState(bytesOf(replica.state, host.running?.build), wanted),
      "states are equal at equal index",
      () => `${member.name}, in full`,
    );
  }
  for (const [at, record] of state.records.slice().entries()) {
    const linked = record.sequence === BigInt(at + 1) && record.previousHash === (state.records.at(at - 1)?.hash ?? "");
    must(linked && record.hash === hashRecord(record), "the audit chain has no gap or repeat", () => `at ${at + 1}`);
  }

  await eventually("ready learners are promoted up to the target", () => {
    const { roster } = referee.ledger.state;
    const { promotion, targetVoters = 0, requireZoneTolerance } = roster.policy ?? {};
    const full = roster.members.filter(({ voter, reseating }) => voter || reseating).length >= targetVoters;
    const waiting = members().some(({ member }) => !member.voter && !member.held);
    const live = members().filter(({ member }) => member.voter).length;
    const safe = 2 * live > roster.members.filter(({ voter }) => voter).length;
    return promotion !== Promotion.AUTOMATIC || requireZoneTolerance || full || !waiting || !safe;
  });
}
