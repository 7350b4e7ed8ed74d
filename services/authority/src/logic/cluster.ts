import type { Notice, Progress, View } from "@quorate/api/internal/v1/control";
import type { Roster } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { Conditions } from "@quorate/runtime/conditions";
import { clusterVersionOf, maxVersionOf, memberOf, noRoster, Share } from "@quorate/state";
import { FairQueue } from "./fair-queue.ts";
import { Lineage } from "./lineage.ts";
import { NodeLink } from "./node-link.ts";
import type { AuthorityPorts } from "./ports.ts";

/** The nodes as the authority knows them: it starts from `--nodes` and follows the roster. */
export class Cluster {
  readonly ports: AuthorityPorts;
  readonly seeds: readonly string[];
  readonly links = new Map<string, NodeLink>();
  readonly queue: FairQueue;
  /** The calls that stay open at the leader for someone in line. A node takes only so many. */
  readonly waits = new Share("waits at the leader", 8000);
  /** The newest seen. */
  roster: Roster = noRoster;
  leader: NodeLink | undefined;
  /** Rises with each notice and each broken stream. */
  changes = 0;
  closed = false;
  readonly #conditions: Conditions;
  readonly #lineage: Lineage;
  #rosterAt = { generation: 0n, index: 0n };

  constructor(seeds: readonly string[], ports: AuthorityPorts) {
    this.ports = ports;
    this.seeds = [...new Set(seeds)];
    this.queue = new FairQueue(ports.clock);
    this.#conditions = new Conditions(ports.clock);
    this.#lineage = new Lineage(ports, () => this.#changed());
    this.#follow();
  }

  /** Empty until a node names one. */
  get id(): string {
    return this.#lineage.id;
  }

  /** The highest known. Nodes of a lower one are ignored. */
  get generation(): bigint {
    return this.#lineage.generation;
  }

  now(): number {
    return this.ports.clock.now();
  }

  /** As far as this authority has heard. */
  get version(): number {
    return clusterVersionOf(this.roster);
  }

  /** A leader of version 1 does not say which versions its members support, so their own notices fill that in. */
  withVersions(view: View): View {
    const complete = (progress: Progress): Progress => {
      const profile = this.links.get(memberOf(this.roster, progress.name)?.address ?? "")?.notice?.profile;
      const isMember = profile?.identity?.name === progress.name;
      return isMember ? { ...progress, maxClusterVersion: maxVersionOf(profile) } : progress;
    };
    const fromOlderLeader = view.progress.every(({ maxClusterVersion }) => maxClusterVersion === 0);
    return fromOlderLeader ? { ...view, progress: view.progress.map(complete) } : view;
  }

  /** No node that answers belongs to a cluster. Once one has been seen, silence is not enough to say so. */
  get blank(): boolean {
    const links = [...this.links.values()];
    const identities = links.flatMap((link) => link.notice?.profile?.identity ?? []);
    if (identities.some(({ clusterId, recovery }) => clusterId !== "" || recovery)) return false;
    if (this.id !== "") return identities.length === links.length;
    return identities.length > 0 && !links.some((link) => link.opening);
  }

  /** Whether a notice is from this cluster, in its current generation. */
  owns(notice: Notice | undefined): notice is Notice {
    return this.#lineage.includes(notice?.profile?.identity);
  }

  /** No node of this generation answers, and one that would issue lower epochs leads. */
  lost(): Refusal | undefined {
    const notices = [...this.links.values()].flatMap(({ notice }) => notice ?? []);
    if (notices.some((notice) => this.owns(notice)) || [...this.links.values()].some((link) => link.untried))
      return undefined;
    const leader = notices.find(({ leading }) => leading)?.profile?.identity;
    return leader && this.#lineage.refuseFor(leader);
  }

  until(holds: () => boolean, deadline: number): Promise<boolean> {
    return this.#conditions.until(() => this.closed || holds(), deadline);
  }

  close(): void {
    this.closed = true;
    this.leader = undefined;
    this.#lineage.close();
    for (const link of this.links.values()) link.close();
    this.#conditions.check();
  }

  #changed(): void {
    const links = [...this.links.values()];
    this.#identify(links);
    for (const { notice } of links) {
      if (!this.owns(notice) || notice.rosterIndex <= this.#rosterAt.index) continue;
      this.#rosterAt.index = notice.rosterIndex;
      this.roster = notice.roster ?? noRoster;
    }
    const claimants = links.filter(({ notice }) => this.owns(notice) && notice.leading && !this.#lineage.unconfirmed);
    [this.leader] = claimants.sort((a, b) => Number((b.notice?.term ?? 0n) - (a.notice?.term ?? 0n)));
    // A leader that has been outvoted and does not say so is frozen or cut off.
    for (const link of links) if (this.leader && link !== this.leader && link.notice?.leading) link.abandon();
    this.#follow();
    this.changes++;
    this.#conditions.check();
  }

  #identify(links: readonly NodeLink[]): void {
    const { id } = this;
    this.#lineage.follow(
      links.flatMap((link) => link.notice?.profile?.identity ?? []),
      this.seeds.map((seed) => this.links.get(seed)?.notice?.profile?.identity),
    );
    if (this.id !== id) this.roster = noRoster;
    if (this.#rosterAt.generation !== this.generation) this.#rosterAt = { generation: this.generation, index: 0n };
  }

  #follow(): void {
    const wanted = new Set([...this.seeds, ...this.roster.members.map(({ address }) => address)]);
    wanted.delete("");
    for (const [address, link] of this.links) {
      // A leader that removes itself still has a call to answer.
      if (wanted.has(address) || !link.idle || link === this.leader) continue;
      link.close();
      this.links.delete(address);
    }
    for (const address of wanted) {
      if (!this.links.has(address)) this.links.set(address, new NodeLink(address, this.ports, () => this.#changed()));
    }
  }
}
