import type { AwaitTurns } from "@quorate/api/internal/v1/control";
import type { Ticket } from "@quorate/api/storage/v1/log";
import { grantOfTicket, presenceEnded, turnOf, turnsOf } from "@quorate/state";
import { nothing, type Reply, refused, retry, withResults } from "./answers.ts";
import type { Replica } from "./replica.ts";

/** Answers once a waiting acquisition has left its line, or at the deadline. */
export async function awaitTurn(replica: Replica, ticket: Ticket, deadline: number): Promise<Reply> {
  const { term } = replica;
  const called = (): boolean =>
    replica.current && grantOfTicket(replica.state, ticket.lease, ticket.number) !== undefined;
  await replica.until(() => !replica.leads(term) || called(), deadline);
  if (!knowsOf(replica, ticket.number)) return retry;
  const result = turnOf(replica.state, ticket);
  return result ? withResults([result]) : nothing;
}

/** Answers once a claim of the presence is granted, or at the deadline. */
export async function awaitTurns(replica: Replica, request: AwaitTurns, deadline: number): Promise<Reply> {
  const { term } = replica;
  const { presence: id, afterEpoch } = request;
  const called = (): boolean =>
    replica.current && (replica.state.presences.get(id)?.lastGranted ?? afterEpoch + 1n) > afterEpoch;
  await replica.until(() => !replica.leads(term) || called(), deadline);
  if (!knowsOf(replica, id)) return retry;
  const presence = replica.state.presences.get(id);
  return presence ? { case: "turns", value: turnsOf(presence, afterEpoch) } : refused(presenceEnded(id));
}

/** A leader that has been replaced, and does not know it yet, would take a newer ticket for one that has gone. */
function knowsOf({ current, applied, state }: Replica, serial: bigint): boolean {
  return current && (serial <= applied || serial <= state.serial);
}
