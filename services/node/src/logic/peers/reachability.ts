import type { Hello } from "@quorate/api/internal/v1/peer";
import { sameAddress } from "@quorate/policy";
import { seatOf } from "@quorate/raft";
import { maxVersionOf } from "@quorate/state";
import type { Envelope } from "../ports.ts";
import type { Replica } from "../replica.ts";

/** What a greeting says of its sender's reachability. */
export type Plea = Pick<Hello, "callBack" | "problem">;

/**
 * Whether this process is the one that answers at its member's address. Only a peer can tell: a node may be unable to
 * dial itself, and a copy of its disk may run elsewhere. So the evidence is being called, by name and disk.
 */
export class Reachability {
  readonly #replica: Replica;
  #calledAt = Number.NEGATIVE_INFINITY;
  /** When a peer first took a request to call back, unless a call has come since. */
  #promisedAt: number | undefined;
  #unreached = false;

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  /** It has been called since it started, and nothing has since shown that it cannot be. */
  get proven(): boolean {
    return this.#isSoleVoter || (Number.isFinite(this.#calledAt) && !this.#unreached);
  }

  /** Peers that were asked to call it have not got through. */
  get disproven(): boolean {
    return this.#unreached && !this.#isSoleVoter && this.#seatAddress !== "";
  }

  problem(): string {
    if (!this.disproven) return "";
    const { name, address } = this.#replica.settings;
    const cause = `it runs, but no peer reaches it at ${this.#seatAddress}`;
    const moved = !sameAddress(address, this.#seatAddress);
    const otherwise = moved ? "start it there, or run" : "check DNS, firewalls and for a second copy of it, or run";
    return `${cause}: ${otherwise} \`quorate member update ${name} --address ${moved ? address : "HOST:PORT"}\``;
  }

  /** A peer's own roster may be out of date, so it is told where to call. */
  plea(): Plea {
    const quiet = this.#replica.now() - this.#calledAt > this.#replica.settings.suspectMs;
    return { callBack: quiet && !this.#isSoleVoter ? this.#seatAddress : "", problem: this.problem() };
  }

  /** A peer has answered a greeting that made this plea. */
  answered({ callBack }: Plea): void {
    if (callBack === "" || this.plea().callBack === "") return;
    const replica = this.#replica;
    this.#promisedAt ??= replica.now();
    if (this.#unreached || replica.now() - this.#promisedAt < replica.settings.electionMs) return;
    this.#unreached = true;
    replica.ports.log.error({}, this.problem());
  }

  /** An envelope has come on a link that a peer dialled, or from a peer too old to call back, which is believed. */
  heard(envelope: Envelope, wasDialled: boolean): void {
    const { identity, clusterVersion, ports } = this.#replica;
    const called = wasDialled && envelope.receiver === identity.name && envelope.receiverDisk === identity.disk;
    if (!called && (maxVersionOf(envelope) > 1 || clusterVersion > 1)) return;
    if (this.disproven) ports.log.info({}, "peers reach it at its address again");
    this.#calledAt = this.#replica.now();
    this.#promisedAt = undefined;
    this.#unreached = false;
  }

  get #seatAddress(): string {
    const { raft, identity } = this.#replica;
    return (seatOf(raft.configuration, identity) ?? seatOf(raft.log.previousConfiguration, identity))?.address ?? "";
  }

  get #isSoleVoter(): boolean {
    const { voters, outgoing } = this.#replica.raft.configuration;
    return [...voters, ...outgoing].every((name) => name === this.#replica.settings.name);
  }
}
