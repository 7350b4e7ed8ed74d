import { type Core, follow, rankAfter } from "./core.ts";
import { invariant } from "./invariant.ts";
import type { Ack, Append, Offer } from "./messages.ts";
import type { Base, Entry, MemberId } from "./types.ts";

export function onAppend(core: Core, from: MemberId, append: Append): void {
  if (!heed(core, from, append)) return;
  const { log } = core;
  const { previousIndex, previousTerm, entries } = append;
  // What lies before the start of the log is committed, so it matches any leader's.
  if (previousIndex >= log.start.index && log.termAt(previousIndex) !== previousTerm) {
    if (previousIndex <= append.matched) {
      core.lostData = true;
      return;
    }
    const hintIndex = Math.max(0, log.lastPossibleMatch({ index: previousIndex, term: previousTerm }));
    const hintTerm = log.termAt(hintIndex) ?? 0;
    acknowledge(core, from, append, { accepted: false, index: previousIndex, hintIndex, hintTerm });
    return;
  }
  for (const entry of entries) store(core, entry);
  const verified = previousIndex + entries.length;
  core.commit = Math.max(core.commit, Math.min(append.commit, verified));
  core.wanted = undefined;
  acknowledge(core, from, append, { accepted: true, index: verified });
}

export function onOffer(core: Core, from: MemberId, offer: Offer): void {
  if (!heed(core, from, offer)) return;
  const index = offer.snapshotIndex;
  const accepted = commitIfHeld(core, index, offer.snapshotTerm);
  core.wanted = accepted ? undefined : { from, index };
  acknowledge(core, from, offer, { accepted, index: accepted ? index : 0 });
}

/** Replaces the log with a fetched snapshot, unless the log has come to cover it. */
export function restore(core: Core, base: Base): boolean {
  core.wanted = undefined;
  if (core.role.kind === "leader" || commitIfHeld(core, base.index, base.term)) return false;
  follow(core, Math.max(core.term, base.term), core.role.kind === "follower" ? core.role.leader : undefined);
  core.log.restore(base);
  core.pending.restored(base);
  core.commit = base.index;
  core.snapshot = base;
  return true;
}

function commitIfHeld(core: Core, index: number, term: number): boolean {
  if (index > core.commit && core.log.termAt(index) === term) core.commit = index;
  return index <= core.commit;
}

/** Takes the sender as leader. One of a lower term is answered, so that it steps down. */
function heed(core: Core, from: MemberId, message: Append | Offer): boolean {
  if (message.term < core.term) {
    acknowledge(core, from, { ...message, session: 0, round: 0 }, { accepted: false, index: 0 });
    return false;
  }
  const { role, environment } = core;
  invariant(message.term > core.term || role.kind !== "leader", "one leader a term");
  const now = environment.now();
  if (message.term === core.term && role.kind === "follower" && role.leader === from.name) role.heardAt = now;
  else follow(core, message.term, from.name);
  // Followers lose a leader together, so each has its own tenth of the window in which to campaign.
  const slot = rankAfter(core, from.name) + environment.random() / 2;
  core.deadline = now + environment.electionMs * (1 + slot / 10);
  core.quickAttempts = 0;
  if (message.matched > core.log.lastIndex) core.lostData = true;
  return !core.lostData;
}

function store(core: Core, entry: Entry): void {
  const { log } = core;
  if (entry.index <= log.start.index || log.termAt(entry.index) === entry.term) return;
  if (entry.index <= log.lastIndex) {
    invariant(entry.index > core.commit, "a committed entry is never truncated");
    log.truncateFrom(entry.index);
  }
  log.append(entry);
  core.pending.replacedFrom(entry.index);
}

type Verdict = Pick<Ack, "accepted" | "index"> & Partial<Pick<Ack, "hintIndex" | "hintTerm">>;

function acknowledge(core: Core, to: MemberId, { session, round }: Append | Offer, verdict: Verdict): void {
  const { accepted, index, hintIndex = 0, hintTerm = 0 } = verdict;
  const message: Ack = { kind: "ack", term: core.term, session, round, accepted, index, hintIndex, hintTerm };
  core.pending.sendWhenDurable({ to, message });
}
