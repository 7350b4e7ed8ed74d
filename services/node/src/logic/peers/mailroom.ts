import type { Introduction } from "@quorate/api/internal/v1/peer";
import type { Identity } from "@quorate/api/storage/v1/identity";
import type { Roster } from "@quorate/api/storage/v1/log";
import type { Message, Outgoing } from "@quorate/raft";
import { noRoster } from "@quorate/state";
import type { Envelope, Link } from "../ports.ts";
import type { Replica } from "../replica.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import type { Introductions } from "./introductions.ts";
import type { Links } from "./links.ts";

/** Checks whom each envelope is for, and passes it on. Nothing misaddressed reaches term or log. */
export class Mailroom {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #introductions: Introductions;
  readonly #snapshots: Snapshots;
  #roster: Roster = noRoster;

  constructor(replica: Replica, links: Links, introductions: Introductions, snapshots: Snapshots) {
    this.#replica = replica;
    this.#links = links;
    this.#introductions = introductions;
    this.#snapshots = snapshots;
  }

  send({ to, message }: Outgoing): void {
    const links = this.#links;
    if (to.address !== undefined && message.kind !== "voteRequest" && links.justClosed(to.address)) return;
    const link = to.address === undefined ? links.from(to.name) : links.to(to.address);
    if (link) links.send(link, to, { case: "raft", value: message });
  }

  receive(envelope: Envelope, link: Link): void {
    const { identity, stopped, frozen } = this.#replica;
    if (stopped || frozen) return;
    this.#links.heardOn(link);
    const newer = envelope.clusterId === identity.clusterId && envelope.generation > identity.generation;
    if (newer && !identity.recovery && envelope.generation > identity.supersededBy) {
      this.#change(
        { supersededBy: envelope.generation },
        "the cluster was recovered without this node, which now stops serving",
      );
      return;
    }
    const { body } = envelope;
    const sender = { name: envelope.sender, disk: envelope.senderDisk };
    if (body.case === "raft") this.#onRaft(envelope, body.value, link);
    else if (body.case === "hello") this.#introductions.introduce(link, sender, { id: body.value.id });
    else if (body.case === "introduction") this.#onIntroduction(envelope, body.value, link);
    else if (body.case === "chunk") this.#links.answered(link, body.value.id, body);
    else if (this.#namesMe(envelope)) this.#replica.spawn(this.#snapshots.serve(body.value, link, sender));
  }

  disconnected(link: Link): void {
    for (const name of this.#links.closed(link)) this.#replica.raft.disconnected(name);
    this.#replica.wake();
  }

  /** A removed member gets no more appends, so it may never see its removal commit. The leader tells it. */
  turned(): void {
    const { state, identity } = this.#replica;
    if (state.retiredDisks.has(identity.disk)) this.#retire();
    if (state.roster === this.#roster) return;
    for (const member of this.#replica.current ? this.#roster.members : []) {
      if (member.name === identity.name || !state.retiredDisks.has(member.disk)) continue;
      this.#introductions.introduce(this.#links.to(member.address), member);
    }
    this.#roster = state.roster;
  }

  /** Gives up the seat for good, once any handover is done. */
  #retire(): void {
    if (!this.#replica.serving || this.#replica.raft.leading) return;
    this.#change({ retired: true }, "this node was removed from the roster: empty its data directory to use it again");
  }

  #onRaft(envelope: Envelope, message: Message, link: Link): void {
    const replica = this.#replica;
    const sender = { name: envelope.sender, disk: envelope.senderDisk };
    const isReply = message.kind === "ack" || message.kind === "vote";
    const called =
      (message.kind === "append" || message.kind === "offer") && envelope.receiver === replica.identity.name;
    if (called && replica.identity.clusterId === "" && !replica.identity.recovery) this.#adopt(envelope);
    if (called && this.#sharesGeneration(envelope)) this.#introductions.mistakenForOldDisk = !this.#namesMe(envelope);
    replica.wake();
    if (!replica.serving || !this.#isForMe(envelope)) {
      if (!isReply) this.#introductions.introduce(link, sender, { mistakenFor: envelope.receiver });
      return;
    }
    if (!isReply) this.#links.askedBy(sender.name, link);
    replica.raft.receive(sender, message);
    if (!replica.raft.state.lostData) return;
    const advice = `run \`quorate member reseat ${replica.identity.name}\``;
    this.#change({ disk: replica.ports.random.id() }, `this disk has lost entries that it acknowledged: ${advice}`);
  }

  #onIntroduction(envelope: Envelope, introduction: Introduction, link: Link): void {
    const { id, mistakenFor, profile, youAreRetired } = introduction;
    this.#links.answered(link, id, envelope.body);
    if (mistakenFor !== "" && profile) this.#introductions.sighted(mistakenFor, profile);
    if (youAreRetired && this.#isForMe(envelope)) this.#retire();
  }

  /** The disk writes in order, so the identity is durable before any entry that is acknowledged under it. */
  #adopt({ clusterId, generation }: Envelope): void {
    const replica = this.#replica;
    replica.identity = { ...replica.identity, clusterId, generation };
    replica.spawn(replica.ports.disk.commit({ identity: replica.identity }));
    replica.ports.log.info({ clusterId }, "called by the leader of a cluster");
  }

  #change(fields: Partial<Identity>, warning: string): void {
    this.#replica.ports.log.warn({}, warning);
    this.#replica.spawn(this.#replica.become({ ...this.#replica.identity, ...fields }));
  }

  #isForMe(envelope: Envelope): boolean {
    return this.#sharesGeneration(envelope) && this.#namesMe(envelope) && envelope.sender !== envelope.receiver;
  }

  #sharesGeneration({ clusterId, generation }: Envelope): boolean {
    return clusterId === this.#replica.identity.clusterId && generation === this.#replica.identity.generation;
  }

  #namesMe({ receiver, receiverDisk }: Envelope): boolean {
    return receiver === this.#replica.identity.name && receiverDisk === this.#replica.identity.disk;
  }
}
