import type { Profile } from "@quorate/api/internal/v1/peer";
import { type Seat, seatOf, votesIn } from "@quorate/raft";
import { describeOutdated, maxVersionOf } from "@quorate/state";
import type { Replica } from "../replica.ts";
import type { Links } from "./links.ts";

type Place = Pick<Seat, "name" | "address">;

/** Who answered at a member's address, and when. */
export interface Sighting {
  readonly profile: Profile;
  readonly address: string;
  readonly at: number;
}

/** Keeps track of who is at each member's address. */
export class Sightings {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #byName = new Map<string, Sighting & { readonly outdated: boolean }>();
  readonly #greeting = new Set<string>();

  constructor(replica: Replica, links: Links) {
    this.#replica = replica;
    this.#links = links;
  }

  of({ name, address }: Place): Sighting | undefined {
    const sighting = this.#byName.get(name);
    return sighting?.address === address ? sighting : undefined;
  }

  /** This node answered a message that was meant for that member. */
  answeredFor(name: string, profile: Profile): void {
    const seat = this.#replica.raft.configuration.seats.find((other) => other.name === name);
    if (seat) this.#record(seat, profile);
  }

  /**
   * Greets the voters, and a leader every member, once an election timeout. That keeps the links open
   * that the next election needs, carries digests, and tells a node that was away if it no longer belongs.
   */
  async run(): Promise<void> {
    const replica = this.#replica;
    while (!replica.stopped) {
      const { configuration } = replica.raft;
      const leading = replica.leads();
      for (const name of this.#byName.keys()) {
        if (!configuration.seats.some((seat) => seat.name === name)) this.#byName.delete(name);
      }
      for (const seat of replica.serving ? configuration.seats : []) {
        if (leading || votesIn(configuration, seat)) this.greet(seat);
      }
      // A node that is replaying history should not dial each address that a member once had.
      const isNew = (seat: Seat): boolean => seatOf(configuration, seat)?.address !== seat.address;
      const news = (): boolean =>
        replica.leads() !== leading || (leading && replica.raft.configuration.seats.some(isNew));
      await replica.until(news, replica.now() + replica.settings.electionMs);
    }
  }

  greet(place: Place): void {
    const { name, address } = place;
    if (name === this.#replica.identity.name || address === "" || this.#greeting.has(name)) return;
    this.#greeting.add(name);
    const greeted = this.look(place).then(() => this.#greeting.delete(name));
    this.#replica.spawn(greeted);
  }

  /** Who answers at a member's address now. */
  async look(place: Place): Promise<Profile | undefined> {
    const profile = (await this.#links.hello(this.#links.to(place.address)))?.profile;
    if (profile) this.#record(place, profile);
    return profile;
  }

  #record({ name, address }: Place, profile: Profile): void {
    const { clusterVersion, ports } = this.#replica;
    const outdated = maxVersionOf(profile) < clusterVersion;
    if (outdated && !this.#byName.get(name)?.outdated) {
      ports.log.warn({}, `turned away: ${describeOutdated(name, maxVersionOf(profile), clusterVersion)}`);
    }
    this.#byName.set(name, { profile, address, at: this.#replica.now(), outdated });
    this.#replica.wake();
  }
}
