import type { StateDigest } from "@quorate/api/internal/v1/peer";
import { type Agreement, findDivergence, judgeDigests } from "@quorate/policy";
import { handOver } from "../leader/hand-over.ts";
import type { Proposer } from "../leader/proposer.ts";
import type { Sightings } from "../peers/sightings.ts";
import type { Standing } from "../peers/standing.ts";
import type { Replica } from "../replica.ts";
import type { Digests } from "./digests.ts";

/** In election timeouts: how long after this node's own digest another voter's is overdue. */
const overdueTimeouts = 5;

export interface ComparerParts {
  readonly digests: Digests;
  readonly sightings: Sightings;
  readonly standing: Standing;
  readonly proposer: Proposer;
}

/**
 * A leader asks for digests, and each node judges its own against the voters', which it hears in their
 * greetings. So a leader whose state is wrong is found like any other member.
 */
export class Comparer {
  readonly #replica: Replica;
  readonly #parts: ComparerParts;
  #agreement: Agreement = { agreed: [], disputed: false };
  #proposedAt = Number.NEGATIVE_INFINITY;

  constructor(replica: Replica, parts: ComparerParts) {
    this.#replica = replica;
    this.#parts = parts;
  }

  get disputed(): boolean {
    return this.#agreement.disputed;
  }

  get agreedIndex(): bigint {
    return this.#agreement.agreed[0]?.index ?? 0n;
  }

  async run(): Promise<void> {
    const replica = this.#replica;
    while (!replica.stopped) {
      await replica.until(() => false, replica.now() + replica.settings.electionMs);
      if (replica.clusterVersion < 2) continue;
      this.#ask();
      await this.#judge();
    }
  }

  /** Every node notes the last time, so that leaders who come and go do not put it off. */
  #ask(): void {
    const replica = this.#replica;
    const since = Math.max(this.#parts.digests.askedAt, this.#proposedAt);
    if (!replica.current || !replica.raft.mayPropose || replica.now() - since < replica.settings.compareMs) return;
    const value = { $typeName: "quorate.storage.v1.Comparison" } as const;
    this.#parts.proposer.append({ case: "comparison", value });
    this.#proposedAt = replica.now();
  }

  async #judge(): Promise<void> {
    const replica = this.#replica;
    const { digests, standing } = this.#parts;
    const { state, raft, settings, ports } = replica;
    const overdueThrough = digests.doneBy(replica.now() - overdueTimeouts * settings.electionMs);
    const agreement = judgeDigests(raft.configuration, replica.serving ? this.#reports() : new Map(), overdueThrough);
    if (agreement.disputed && !this.disputed) {
      ports.log.error({}, "the members' states differ, and no majority of the voters agrees on one");
    }
    this.#agreement = agreement;
    const divergedAt = findDivergence(agreement, digests.recent);
    if (divergedAt === undefined) return;
    await handOver(replica);
    if (!replica.serving || replica.state !== state) return;
    standing.disown(`this node's state differs from the majority's at index ${divergedAt}`, { divergedAt });
  }

  #reports(): Map<string, readonly StateDigest[]> {
    const { identity, raft } = this.#replica;
    const reports = new Map<string, readonly StateDigest[]>();
    for (const seat of raft.configuration.seats) {
      const own = { identity, digests: this.#parts.digests.recent };
      const reporter = seat.name === identity.name ? own : this.#parts.sightings.of(seat)?.profile;
      const seated = reporter?.identity?.disk === seat.disk && reporter.identity.generation === identity.generation;
      if (seated && reporter.identity?.divergedAt === 0n) reports.set(seat.name, reporter.digests);
    }
    return reports;
  }
}
