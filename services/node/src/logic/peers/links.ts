import type { MemberId } from "@quorate/raft";
import type { Body, Link } from "../ports.ts";
import type { Replica } from "../replica.ts";

export const anyone: MemberId = { name: "", disk: "" };

interface Question {
  readonly link: Link;
  readonly settle: (answer: Body | undefined) => void;
}

/** A node's connections: which one reaches whom, which are down, and the questions open on them. */
export class Links {
  readonly #replica: Replica;
  readonly #dialled = new Map<Link, string>();
  /** When the link to an address closed, unless something has arrived from there since. */
  readonly #closedAt = new Map<string, number>();
  /** The link on which each member last asked something. */
  readonly #inbound = new Map<string, Link>();
  readonly #questions = new Map<bigint, Question>();
  #lastQuestion = 0n;

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  to(address: string): Link {
    const link = this.#replica.ports.network.dial(address);
    this.#dialled.set(link, address);
    return link;
  }

  from(name: string): Link | undefined {
    return this.#inbound.get(name);
  }

  isDown(address: string): boolean {
    return this.#closedAt.has(address);
  }

  /** Under load, a dead peer would otherwise be dialled once for every append. */
  justClosed(address: string): boolean {
    const closedAt = this.#closedAt.get(address);
    return closedAt !== undefined && this.#replica.now() - closedAt < this.#replica.settings.heartbeatMs / 2;
  }

  send(link: Link, to: MemberId, body: Body): void {
    const { clusterId, generation, name, disk } = this.#replica.identity;
    link.send({
      clusterId,
      generation,
      sender: name,
      senderDisk: disk,
      receiver: to.name,
      receiverDisk: to.disk,
      body,
    });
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

  heardOn(link: Link): void {
    if (this.#closedAt.size > 0) this.#closedAt.delete(this.#dialled.get(link) ?? "");
  }

  askedBy(name: string, link: Link): void {
    this.#inbound.set(name, link);
  }

  /** Returns the members that were sending on the link. */
  closed(link: Link): string[] {
    const address = this.#dialled.get(link);
    this.#dialled.delete(link);
    if (address !== undefined) this.#closedAt.set(address, this.#replica.now());
    const { seats } = this.#replica.raft.state.log.configuration;
    for (const known of this.#closedAt.keys()) {
      if (!seats.some((seat) => seat.address === known)) this.#closedAt.delete(known);
    }
    for (const question of this.#questions.values()) if (question.link === link) question.settle(undefined);
    const senders = [...this.#inbound].filter(([, inbound]) => inbound === link).map(([name]) => name);
    for (const name of senders) this.#inbound.delete(name);
    return senders;
  }
}
