import type { Hello, Profile } from "@quorate/api/internal/v1/peer";
import { type MemberId, type Seat, seatOf, votesIn } from "@quorate/raft";
import { describeOutdated, maxVersionOf } from "@quorate/state";
import type { Replica } from "../replica.ts";
import type { Links } from "./links.ts";
import type { Reachability } from "./reachability.ts";

type Place = Pick<Seat, "name" | "disk" | "address">;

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
  readonly #reachability: Reachability;
  /** What members that nobody can call have said of that, when they called this node. */
  readonly #complaints = new Map<string, { readonly problem: string; readonly disk: string; readonly at: number }>();
  readonly #byName = new Map<string, Sighting & { readonly outdated: boolean }>();
  readonly #greeting = new Set<string>();

  constructor(replica: Replica, links: Links, reachability: Reachability) {
    this.#replica = replica;
    this.#links = links;
    this.#reachability = reachability;
  }

  of({ name, address }: Omit<Place, "disk">): Sighting | undefined {
    const sighting = this.#byName.get(name);
    return sighting?.address === address ? sighting : undefined;
  }

  /** What a member that calls out, and cannot be called, says should be done. */
  complaintOf({ name, disk }: MemberId): string | undefined {
    const complaint = this.#complaints.get(name);
    const recent = complaint && this.#replica.now() - complaint.at < this.#replica.settings.suspectMs;
    return recent && complaint.disk === disk ? complaint.problem : undefined;
  }

  greetedBy(sender: MemberId, { callBack, problem }: Hello): void {
    const { name, disk } = sender;
    if (problem !== "") this.#complaints.set(name, { problem, disk, at: this.#replica.now() });
    else if (callBack === "" && this.#complaints.get(name)?.disk === disk) this.#complaints.delete(name);
    // With no plea of its own, or two nodes would keep each other calling.
    if (callBack !== "") this.#replica.spawn(this.#links.hello(this.#links.to(callBack), sender));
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
      for (const known of [this.#byName, this.#complaints]) {
        for (const name of known.keys())
          if (!configuration.seats.some((seat) => seat.name === name)) known.delete(name);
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
    const plea = this.#reachability.plea();
    const profile = (await this.#links.hello(this.#links.to(place.address), place, plea))?.profile;
    if (!profile) return undefined;
    this.#reachability.answered(plea);
    this.#record(place, profile);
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
