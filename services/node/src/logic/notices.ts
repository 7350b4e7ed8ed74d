import { create } from "@bufbuild/protobuf";
import { type Notice, NoticeSchema } from "@quorate/api/internal/v1/control";
import type { OwnProfile } from "./peers/own-profile.ts";
import type { Replica } from "./replica.ts";

/** Tells listeners, and the log, when this node's standing changes. */
export class Notices {
  readonly #replica: Replica;
  readonly #ownProfile: OwnProfile;
  readonly #listeners = new Set<(notice: Notice) => void>();
  #last: readonly unknown[] = [];
  #leader: string | undefined;

  constructor(replica: Replica, ownProfile: OwnProfile) {
    this.#replica = replica;
    this.#ownProfile = ownProfile;
  }

  subscribe(listener: (notice: Notice) => void): () => void {
    this.#listeners.add(listener);
    listener(this.#notice());
    return () => this.#listeners.delete(listener);
  }

  turned(): void {
    const replica = this.#replica;
    const { identity, term, state, raft } = replica;
    const leadsTransition = raft.leading && replica.inTransition;
    const now = [identity, term, raft.leader, state.roster, leadsTransition, this.#ownProfile.problem()];
    if (now.every((value, at) => value === this.#last[at])) return;
    this.#last = now;
    if (raft.leader && raft.leader !== this.#leader)
      replica.ports.log.info({ leader: raft.leader, term }, "new leader");
    this.#leader = raft.leader;
    const standing = { term, leader: raft.leader ?? "", rosterVersion: Number(state.roster.version) };
    replica.ports.log.debug({ ...standing, problem: this.#ownProfile.problem() }, "standing changed");
    const notice = this.#notice();
    for (const listener of this.#listeners) listener(notice);
  }

  #notice(): Notice {
    const replica = this.#replica;
    return create(NoticeSchema, {
      profile: this.#ownProfile.profile(),
      term: BigInt(replica.term),
      leading: replica.leads(),
      roster: replica.state.roster,
      rosterIndex: BigInt(replica.state.rosterIndex),
      inTransition: replica.inTransition,
    });
  }
}
