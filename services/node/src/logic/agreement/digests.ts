import { create } from "@bufbuild/protobuf";
import { type StateDigest, StateDigestSchema } from "@quorate/api/internal/v1/peer";
import { digestState, type State } from "@quorate/state";
import type { Replica } from "../replica.ts";

/** Enough for a member that is a comparison behind to find one in common with the others. */
const recentCount = 3;
const rowsPerTurn = 2000;

/** Sums up this node's state at each Comparison entry, a slice a turn. */
export class Digests {
  readonly #replica: Replica;
  /** They say nothing of a state that has since replaced the one that they were taken from. */
  readonly #byState = new WeakMap<State, { digest: StateDigest; doneAt: number }[]>();
  #busy = false;
  #askedAt: number;

  constructor(replica: Replica) {
    this.#replica = replica;
    this.#askedAt = replica.now();
  }

  /** When a Comparison entry last applied here, or when the node started. */
  get askedAt(): number {
    return this.#askedAt;
  }

  /** Oldest first. */
  get recent(): StateDigest[] {
    return this.#done().map(({ digest }) => digest);
  }

  /** The newest index whose digest was ready here by that time, or 0. */
  doneBy(time: number): bigint {
    return this.#done().findLast(({ doneAt }) => doneAt <= time)?.digest.index ?? 0n;
  }

  /** A node that is replaying its log meets many such entries, and skips those that come while it is at work. */
  asked(index: number): void {
    this.#askedAt = this.#replica.now();
    if (!this.#busy) this.#replica.spawn(this.#compute(index));
  }

  async #compute(index: number): Promise<void> {
    const replica = this.#replica;
    const { state, ports } = replica;
    const work = digestState(state, rowsPerTurn);
    this.#busy = true;
    let next = work.next();
    for (; !next.done; next = work.next()) {
      await new Promise<void>((resolve) => ports.clock.soon(resolve));
      if (replica.stopped) return;
    }
    this.#busy = false;
    const digest = create(StateDigestSchema, { index: BigInt(index), digest: next.value });
    const done = [...(this.#byState.get(state) ?? []), { digest, doneAt: replica.now() }];
    this.#byState.set(state, done.slice(-recentCount));
  }

  #done(): { digest: StateDigest; doneAt: number }[] {
    return this.#byState.get(this.#replica.state) ?? [];
  }
}
