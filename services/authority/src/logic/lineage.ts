import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Refusal } from "@quorate/api/v1/errors";
import { sleep } from "@quorate/runtime/conditions";
import { epochPast, refuse } from "@quorate/state";
import type { AuthorityPorts, History } from "./ports.ts";

/** How long a silent sink may delay the first call to a generation. */
const sinkPatienceMs = 1000;

/** Which cluster an authority serves, and in which generation. The generation never falls, so neither do epochs. */
export class Lineage {
  /** Empty until a node names one. */
  id = "";
  /** The highest that a node has shown, or that the sink remembers. */
  generation = 0n;
  /** The sink is being asked whether this generation is the highest. */
  unconfirmed = false;
  readonly #ports: AuthorityPorts;
  readonly #changed: () => void;
  #inquiry = 0;
  /** The other cluster that `generation` belongs to, if it came from the sink. */
  #fromStranger = "";

  constructor(ports: AuthorityPorts, changed: () => void) {
    this.#ports = ports;
    this.#changed = changed;
  }

  includes(identity: Identity | undefined): boolean {
    return this.id !== "" && identity?.clusterId === this.id && identity.generation === this.generation;
  }

  /** Leaves a cluster for another only if no node belongs to it any more, and all of `--nodes` answer. */
  follow(identities: readonly Identity[], seeds: readonly (Identity | undefined)[]): void {
    const before = this.generation;
    const gone = !identities.some(({ clusterId }) => clusterId === this.id) && seeds.every(Boolean);
    const successor = seeds.find((identity) => identity && identity.generation > this.generation);
    if (successor && (this.id === "" || gone)) this.id = successor.clusterId;
    for (const { clusterId, generation, supersededBy } of identities) {
      const newest = supersededBy || generation;
      if (clusterId === this.id && newest > this.generation) this.generation = newest;
    }
    if (this.generation === before) return;
    this.#fromStranger = "";
    void this.#confirm();
  }

  /** The refusal for having only this leader, which is not of the lineage. */
  refuseFor({ name, clusterId, generation }: Identity): Refusal | undefined {
    if (generation > this.generation) return undefined;
    const runs = `${name} leads generation ${generation}${clusterId === this.id ? "" : " of another cluster"}`;
    const cause = `${runs}, and generation ${this.generation} has been in use, so epochs would fall`;
    const remedy = `stop these, and run \`quorate recover apply\` or \`quorate restore\` with --min-epoch ${epochPast(this.generation)}`;
    const stranger = this.#fromStranger
      ? `. Only the sink says so: if cluster ${this.#fromStranger} is unrelated, restart this authority with another sink`
      : "";
    return refuse(
      "CLUSTER_LOST",
      `${cause}: start that one's nodes; or, if they are gone for good, ${remedy}${stranger}`,
    );
  }

  close(): void {
    this.#inquiry++;
  }

  async #confirm(): Promise<void> {
    const { askSink, clock } = this.#ports;
    const inquiry = ++this.#inquiry;
    this.unconfirmed = askSink !== undefined;
    while (askSink && inquiry === this.#inquiry) {
      const remembered = await askSink(sinkPatienceMs);
      if (inquiry !== this.#inquiry) return;
      if (remembered) this.#recall(remembered);
      if (remembered || this.unconfirmed) {
        this.unconfirmed = false;
        this.#changed();
      }
      if (remembered) return;
      await sleep(clock, sinkPatienceMs);
    }
  }

  /** A cluster that was never recovered may have been running for long beside a sink that ignores it. Status says so. */
  #recall({ clusterId, generation }: History): void {
    const related = clusterId === this.id || this.generation > 1n;
    if (!related || generation <= this.generation) return;
    this.generation = generation;
    if (clusterId !== this.id) this.#fromStranger = clusterId;
  }
}
