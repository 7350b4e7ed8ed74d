import type { Inspectable } from "@quorate/node/logic";
import type { Configuration } from "@quorate/raft";
import type { Corruption } from "../corruptions.ts";
import type { Host } from "../world/host.ts";
import type { World } from "../world/world.ts";
import { hasQuorum } from "./raft-checks.ts";
import { must } from "./violation.ts";

type Replica = Inspectable["replica"];

/** Knows whose state is corrupt, and so who may be declared diverged. */
export class AgreementChecks {
  readonly #world: World;
  readonly #inflicted = new Set<Corruption>();
  /** A later entry can overwrite the damage, after a digest has shown it. */
  readonly #everCorrupt = new WeakSet<object>();
  readonly #corruptDisks = new Set<string>();
  /** Those under which a digest of a corrupt state may have been judged. */
  readonly #configurations = new Set<Configuration>();

  constructor(world: World) {
    this.#world = world;
  }

  get corrupted(): boolean {
    return this.#inflicted.size > 0;
  }

  corrupt({ name, replica }: Host, corruption: Corruption): void {
    if (!replica) return;
    corruption.inflict(replica.state);
    if (!corruption.isIn(replica.state)) return;
    this.#world.note(name, "has its state corrupted");
    this.#inflicted.add(corruption);
  }

  isCorrupt({ state }: Replica): boolean {
    return [...this.#inflicted].some(({ isIn }) => isIn(state));
  }

  /** Returns the check to run after each step of a node. */
  watch(name: string, replica: Replica): () => void {
    let before = replica.identity;
    let ledWhileCorrupt = false;
    return () => {
      const { identity, state, raft } = replica;
      if (this.corrupted) this.#configurations.add(raft.state.log.configuration);
      if (this.corrupted && this.isCorrupt(replica)) {
        this.#everCorrupt.add(state);
        if (replica.serving) this.#corruptDisks.add(identity.disk);
        ledWhileCorrupt ||= raft.leading;
      }
      if (identity.divergedAt && !before.divergedAt) {
        must(
          this.#everCorrupt.has(state) || this.#outvoted(),
          "a healthy member is never declared diverged",
          () => name,
        );
        must(identity.disk !== before.disk, "a member that diverged takes a new disk ID", () => name);
        this.#world.reached(ledWhileCorrupt ? "a corrupt leader was found" : "a corrupt follower was found");
      }
      if (before.divergedAt && !identity.divergedAt) this.#world.reached("a state that diverged was replaced");
      before = identity;
    };
  }

  /** Snapshots and changes of voters can make a majority of the corrupt, and no comparison sees through that. */
  #outvoted(): boolean {
    return [...this.#configurations].some((each) => hasQuorum(each, (disk) => this.#corruptDisks.has(disk)));
  }
}
