import { create } from "@bufbuild/protobuf";
import {
  HelloSchema,
  type Introduction,
  IntroductionSchema,
  type Profile,
  ProfileSchema,
} from "@quorate/api/internal/v1/peer";
import { type MemberId, type Seat, seatOf, votesIn } from "@quorate/raft";
import { memberOf } from "@quorate/state";
import type { Body, Link } from "../ports.ts";
import type { Replica } from "../replica.ts";
import { anyone, type Links } from "./links.ts";

/** Who answered at a member's address, and when. */
export interface Sighting {
  readonly profile: Profile;
  readonly address: string;
  readonly at: number;
}

/** How nodes learn who is at an address, and whether they themselves still belong. */
export class Introductions {
  /** Why a rebuilt node is still waiting. */
  recoveryProblem = "rebuilt from a peers file, and looking for the other nodes in it";
  /** A leader has addressed this node by its name and another disk. */
  mistakenForOldDisk = false;
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #sightings = new Map<string, Sighting>();
  readonly #greeting = new Set<string>();

  constructor(replica: Replica, links: Links) {
    this.#replica = replica;
    this.#links = links;
  }

  /** Why this node is not ready. Empty if it is. */
  get problem(): string {
    const { identity, raft, stopped } = this.#replica;
    if (stopped) return "stopping";
    if (identity.recovery) return this.recoveryProblem;
    if (identity.supersededBy > 0n) {
      return `shut out by a recovery (generation ${identity.supersededBy}): empty its data directory to use it again`;
    }
    if (identity.retired) return "removed from the roster: empty its data directory to use it again";
    if (identity.clusterId === "") return "blank: waiting for bootstrap, or to be added to a cluster";
    if (seatOf(raft.state.log.configuration, identity)) return raft.leader ? "" : "no leader";
    if (!this.mistakenForOldDisk) return "not in the roster yet, or still catching up with it";
    return `the roster has another disk under this name: run \`quorate member reseat ${identity.name}\``;
  }

  get profile(): Profile {
    const { identity, settings, ports, raft } = this.#replica;
    const { address, softwareVersion, zone, controlEndpoint } = settings;
    return create(ProfileSchema, {
      identity,
      address,
      softwareVersion,
      zone,
      controlEndpoint,
      certificateExpiryMs: BigInt(ports.certificateExpiry()),
      snapshotIndex: BigInt(raft.state.snapshot.index),
      problem: this.problem,
    });
  }

  sightingOf({ name, address }: Pick<Seat, "name" | "address">): Sighting | undefined {
    const sighting = this.#sightings.get(name);
    return sighting?.address === address ? sighting : undefined;
  }

  sighted(name: string, profile: Profile): void {
    const seat = this.#replica.raft.state.log.configuration.seats.find((other) => other.name === name);
    if (seat) this.#sightings.set(name, { profile, address: seat.address, at: this.#replica.now() });
  }

  async hello(address: string): Promise<Introduction | undefined> {
    const question = (id: bigint): Body => ({ case: "hello", value: create(HelloSchema, { id }) });
    const answer = await this.#links.ask(this.#links.to(address), anyone, question, this.#replica.settings.electionMs);
    return answer?.case === "introduction" ? answer.value : undefined;
  }

  introduce(link: Link, to: MemberId, { id = 0n, mistakenFor = "" } = {}): void {
    const { roster, retiredDisks } = this.#replica.state;
    const youAreSeated = memberOf(roster, to.name)?.disk === to.disk;
    const about = { id, mistakenFor, profile: this.profile, youAreSeated, youAreRetired: retiredDisks.has(to.disk) };
    this.#links.send(link, to, { case: "introduction", value: create(IntroductionSchema, about) });
  }

  /**
   * Greets the voters, and a leader every member, once an election timeout. That keeps the links
   * open that the next election needs, and tells a node that was away if it no longer belongs.
   */
  async run(): Promise<void> {
    const replica = this.#replica;
    while (!replica.stopped) {
      const { configuration } = replica.raft.state.log;
      const leading = replica.leads();
      for (const name of this.#sightings.keys()) {
        if (!configuration.seats.some((seat) => seat.name === name)) this.#sightings.delete(name);
      }
      for (const seat of replica.serving ? configuration.seats : []) {
        if (leading || votesIn(configuration, seat)) this.greet(seat);
      }
      // A node that is replaying history should not dial each address that a member once had.
      const isNew = (seat: Seat): boolean => seatOf(configuration, seat)?.address !== seat.address;
      const news = (): boolean =>
        replica.leads() !== leading || (leading && replica.raft.state.log.configuration.seats.some(isNew));
      await replica.until(news, replica.now() + replica.settings.electionMs);
    }
  }

  greet({ name, address }: Pick<Seat, "name" | "address">): void {
    if (name === this.#replica.identity.name || address === "" || this.#greeting.has(name)) return;
    this.#greeting.add(name);
    const greeted = this.hello(address).then((introduction) => {
      this.#greeting.delete(name);
      if (!introduction?.profile) return;
      this.#sightings.set(name, { profile: introduction.profile, address, at: this.#replica.now() });
      this.#replica.wake();
    });
    this.#replica.spawn(greeted);
  }
}
