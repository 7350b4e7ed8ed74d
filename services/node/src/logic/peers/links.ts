import type { Introduction } from "@quorate/api/internal/v1/peer";
import type { MemberId } from "@quorate/raft";
import { newestClusterVersion } from "@quorate/state";
import type { Body, Envelope, Link } from "../ports.ts";
import type { Replica } from "../replica.ts";
import type { Plea } from "./reachability.ts";

const anyone: MemberId = { name: "", disk: "" };
const maxHeld = 8;

interface Question {
  readonly link: Link;
  readonly settle: (answer: Body | undefined) => void;
}

/** A node's connections: which one reaches whom, which are down, and the questions open on them. */
export class Links {
  readonly #replica: Replica;
  readonly #dialled = new Map<Link, string>();
  /** With those that have closed, on which an answer may still be handed over. */
  readonly #everDialled = new WeakSet<Link>();
  /** When the link to an address closed, unless something has arrived from there since. */
  readonly #closedAt = new Map<string, number>();
  /** The link on which each member last asked something. */
  readonly #inbound = new Map<string, Link>();
  readonly #questions = new Map<bigint, Question>();
  /** The highest cluster version that the process at the other end supports, once it has spoken. */
  readonly #maxVersions = new WeakMap<Link, number>();
  /** The newest envelopes that wait for it to speak. */
  readonly #held = new WeakMap<Link, readonly { envelope: Envelope; needs: number }[]>();
  #lastQuestion = 0n;

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  to(address: string): Link {
    const link = this.#replica.ports.network.dial(address);
    this.#dialled.set(link, address);
    this.#everDialled.add(link);
    return link;
  }

  from(name: string): Link | undefined {
    return this.#inbound.get(name);
  }

  /** The peer opened this link. */
  isInbound(link: Link): boolean {
    return !this.#everDialled.has(link);
  }

  isDown(address: string): boolean {
    return this.#closedAt.has(address);
  }

  /** Under load, a dead peer would otherwise be dialled once for every append. */
  justClosed(address: string): boolean {
    const closedAt = this.#closedAt.get(address);
    return closedAt !== undefined && this.#replica.now() - closedAt < this.#replica.settings.heartbeatMs / 2;
  }

  /** The log and snapshots go only to a process that has said, on this very link, that it can follow them. */
  send(link: Link, to: MemberId, body: Body): void {
    const { identity } = this.#replica;
    const envelope: Envelope = {
      clusterId: identity.clusterId,
      generation: identity.generation,
      sender: identity.name,
      senderDisk: identity.disk,
      receiver: to.name,
      receiverDisk: to.disk,
      maxClusterVersion: newestClusterVersion,
      body,
    };
    const needs = this.#versionFor(body);
    const supports = this.#maxVersions.get(link);
    if (needs <= (supports ?? 1)) link.send(envelope);
    else if (supports === undefined) {
      this.#held.set(link, [...(this.#held.get(link) ?? []).slice(1 - maxHeld), { envelope, needs }]);
      this.send(link, anyone, helloWith(0n));
    }
  }

  /** Asks whoever is at the other end to introduce itself. */
  async hello(link: Link, to: MemberId = anyone, plea?: Plea): Promise<Introduction | undefined> {
    const answer = await this.ask(link, to, (id) => helloWith(id, plea), this.#replica.settings.electionMs);
    return answer?.case === "introduction" ? answer.value : undefined;
  }

  /** Resolves to the answer that carries the question's ID, or to undefined if none comes in time. */
  ask(link: Link, to: MemberId, question: (id: bigint) => Body, timeoutMs: number): Promise<Body | undefined> {
    const id = ++this.#lastQuestion;
    return new Promise((resolve) => {
      const settle = (answer: Body | undefined): void => {
        this.#questions.delete(id);
        cancel();
        resolve(answer);
      };
      const cancel = this.#replica.ports.clock.after(timeoutMs, () => settle(undefined));
      this.#questions.set(id, { link, settle });
      this.send(link, to, question(id));
    });
  }

  answered(link: Link, id: bigint, answer: Body): void {
    const question = this.#questions.get(id);
    if (question?.link === link) question.settle(answer);
  }

  heardOn(link: Link, maxVersion: number): void {
    if (this.#closedAt.size > 0) this.#closedAt.delete(this.#dialled.get(link) ?? "");
    if (this.#maxVersions.has(link)) return;
    this.#maxVersions.set(link, maxVersion);
    for (const { envelope, needs } of this.#held.get(link) ?? []) if (needs <= maxVersion) link.send(envelope);
    this.#held.delete(link);
  }

  askedBy(name: string, link: Link): void {
    this.#inbound.set(name, link);
  }

  /** Returns the members that were sending on the link. */
  closed(link: Link): string[] {
    const address = this.#dialled.get(link);
    this.#dialled.delete(link);
    if (address !== undefined) {
      this.#closedAt.set(address, this.#replica.now());
      this.#replica.raft.lostTouch(address);
    }
    const { seats } = this.#replica.raft.configuration;
    for (const known of this.#closedAt.keys()) {
      if (!seats.some((seat) => seat.address === known)) this.#closedAt.delete(known);
    }
    for (const question of this.#questions.values()) if (question.link === link) question.settle(undefined);
    const senders = [...this.#inbound].filter(([, inbound]) => inbound === link).map(([name]) => name);
    for (const name of senders) this.#inbound.delete(name);
    return senders;
  }

  /** A reply holds nothing of the log, and an older leader needs it to overwrite an upgrade that has not committed. */
  #versionFor(body: Body): number {
    if (body.case !== "raft" && body.case !== "chunk") return 1;
    const isReply = body.case === "raft" && (body.value.kind === "ack" || body.value.kind === "vote");
    return isReply ? this.#replica.clusterVersion : this.#replica.logVersion;
  }
}

function helloWith(id: bigint, plea: Plea = { callBack: "", problem: "" }): Body {
  return { case: "hello", value: { $typeName: "quorate.internal.v1.Hello", id, ...plea } };
}
