import type { Hello, Introduction } from "@quorate/api/internal/v1/peer";
import type { MemberId, Message, Outgoing } from "@quorate/raft";
import { maxVersionOf } from "@quorate/state";
import type { StateReplacement } from "../agreement/state-replacement.ts";
import type { Envelope, Link } from "../ports.ts";
import type { Replica } from "../replica.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import type { Links } from "./links.ts";
import type { OwnProfile } from "./own-profile.ts";
import type { Reachability } from "./reachability.ts";
import type { Sightings } from "./sightings.ts";
import type { Standing } from "./standing.ts";

export interface Recipients {
  readonly ownProfile: OwnProfile;
  readonly reachability: Reachability;
  readonly sightings: Sightings;
  readonly standing: Standing;
  readonly snapshots: Snapshots;
  readonly stateReplacement: StateReplacement;
}

/** Checks whom each envelope is for, and passes it on. Nothing misaddressed reaches term or log. */
export class PeerRouter {
  readonly #replica: Replica;
  readonly #links: Links;
  readonly #recipients: Recipients;

  constructor(replica: Replica, links: Links, recipients: Recipients) {
    this.#replica = replica;
    this.#links = links;
    this.#recipients = recipients;
  }

  send({ to, message }: Outgoing): void {
    const links = this.#links;
    if (to.address !== undefined && message.kind !== "voteRequest" && links.justClosed(to.address)) return;
    const link = to.address === undefined ? links.from(to.name) : links.to(to.address);
    if (link) links.send(link, to, { case: "raft", value: message });
  }

  receive(envelope: Envelope, link: Link): void {
    const { reachability, standing, snapshots } = this.#recipients;
    if (!this.#replica.listening) return;
    this.#links.heardOn(link, maxVersionOf(envelope));
    reachability.heard(envelope, this.#links.isInbound(link));
    if (standing.yieldTo(envelope)) return;
    const { body } = envelope;
    const sender = { name: envelope.sender, disk: envelope.senderDisk };
    if (body.case === "raft") this.#onRaft(envelope, sender, body.value, link);
    else if (body.case === "hello") this.#onHello(sender, body.value, link);
    else if (body.case === "introduction") this.#onIntroduction(envelope, body.value, link);
    else if (body.case === "chunk") this.#links.answered(link, body.value.id, body);
    else if (this.#namesMe(envelope)) this.#replica.spawn(snapshots.serve(body.value, link, sender));
  }

  disconnected(link: Link): void {
    for (const name of this.#links.closed(link)) this.#replica.raft.disconnected(name);
    this.#replica.wake();
  }

  #onRaft(envelope: Envelope, sender: MemberId, message: Message, link: Link): void {
    const replica = this.#replica;
    const { ownProfile, standing, stateReplacement } = this.#recipients;
    const isReply = message.kind === "ack" || message.kind === "vote";
    const called =
      (message.kind === "append" || message.kind === "offer") && envelope.receiver === replica.identity.name;
    if (called && replica.lifecycle.kind === "blank") standing.join(envelope);
    if (called && this.#sharesGeneration(envelope)) ownProfile.calledAs(envelope.receiverDisk);
    replica.wake();
    // By the applied version, and not the log's: an older leader may yet overwrite an upgrade that has not committed.
    const heeded = this.#isForMe(envelope) && maxVersionOf(envelope) >= replica.clusterVersion;
    if (heeded && !isReply) this.#links.askedBy(sender.name, link);
    if (heeded && called) stateReplacement.seatedBy(sender);
    if (!heeded || !replica.serving) {
      if (!isReply) ownProfile.introduce(link, sender, { mistakenFor: envelope.receiver });
      return;
    }
    replica.raft.receive(sender, message);
    if (replica.raft.lostData) standing.disown("this disk has lost entries that it acknowledged");
  }

  #onHello(sender: MemberId, hello: Hello, link: Link): void {
    this.#recipients.ownProfile.introduce(link, sender, { id: hello.id });
    this.#recipients.sightings.greetedBy(sender, hello);
  }

  #onIntroduction(envelope: Envelope, introduction: Introduction, link: Link): void {
    const { id, mistakenFor, profile, youAreRetired } = introduction;
    this.#links.answered(link, id, envelope.body);
    if (mistakenFor !== "" && profile) this.#recipients.sightings.answeredFor(mistakenFor, profile);
    if (youAreRetired && this.#isForMe(envelope)) this.#recipients.standing.retire();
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
