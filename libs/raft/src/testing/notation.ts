import type { Configuration, MemberId, Message, Position, Raft } from "../index.ts";

// Members have one-letter names, `t2` is term 2, and `3/2` is the entry at index 3, of term 2.

export interface Packet {
  readonly from: MemberId;
  readonly to: MemberId;
  readonly message: Message;
}

export function showPacket({ from, to, message }: Packet): string {
  return `${from.name}>${to.name} t${message.term} ${showMessage(message)}`;
}

/** Such as `leader t2, log 1/1 2/2, commit 2, voters abc`. */
export function showNode({ state: { role, term, log, commit } }: Raft): string {
  const kind = role.kind === "candidate" && role.preVote ? "pre-candidate" : role.kind;
  const start = log.start.index > 0 ? [`..${showPosition(log.start)}`] : [];
  const entries = [...start, ...log.slice(log.start.index + 1, log.lastIndex).map(showPosition)];
  return `${kind} t${term}, log ${entries.join(" ") || "empty"}, commit ${commit}, voters ${showVoters(log.configuration)}`;
}

/** A joint configuration is `old&new`. */
function showVoters({ voters, outgoing }: Configuration): string {
  return outgoing.length > 0 ? `${outgoing.join("")}&${voters.join("")}` : voters.join("") || "none";
}

function showMessage(message: Message): string {
  switch (message.kind) {
    case "append": {
      const what = message.entries.length > 0 ? `append ${message.entries.map(showPosition).join(" ")}` : "heartbeat";
      return `${what} after ${message.previousIndex}/${message.previousTerm}, commit ${message.commit}`;
    }
    case "offer":
      return `offer ${message.snapshotIndex}/${message.snapshotTerm}`;
    case "ack":
      return `${message.accepted ? "accept" : "reject"} ${message.index}`;
    case "voteRequest": {
      const what = message.preVote ? "pre-vote" : message.transfer ? "transfer vote" : "vote";
      return `${what}? last ${message.lastIndex}/${message.lastTerm}`;
    }
    case "vote":
      return `${message.preVote ? "pre-vote" : "vote"} ${message.granted ? "yes" : "no"}`;
    case "takeOver":
      return "take over";
  }
}

function showPosition({ index, term }: Position): string {
  return `${index}/${term}`;
}
