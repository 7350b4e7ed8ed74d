import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Outcome, type Receipt } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import type { Client } from "@quorate/client";
import type { ServiceProcess } from "../e2e/harness/index.ts";
import type { Dice } from "./dice.ts";
import { type Answer, answerOf, type Scene, Tally } from "./scene.ts";

export interface Order {
  readonly command: string;
  /** Its own, by which its audit records are found. */
  readonly traceId: string;
  answer: Answer;
  receipt?: Receipt | undefined;
}

type Call = Exclude<keyof Client["membership"], `get${string}` | "watchStatus" | "backup">;

const commands = ["add", "promote", "demote", "remove", "replace", "transfer", "reseat"] as const;
// These two start no process, so more of them keep a change of voters in flight when a fault lands.
const deck = [...commands, "promote", "demote", "promote", "demote", "promote", "demote"] as const;
// With three voters or more, one wiped disk at a time is a fault that the cluster must survive.
const leastVoters = 3;
const attempts = 3;
const timeoutMs = 4000;

/** Changes the roster without pause, and remembers every answer. */
export class Administrator {
  readonly orders: Order[] = [];
  readonly changes = new Tally();
  /** The member whose disk was wiped, until it has its seat back. */
  #unseated: { name: string; disk: string; role: Role } | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly dice: Dice,
  ) {}

  async run(): Promise<void> {
    for (const command of this.dice.deal(deck)) {
      if (this.scene.over) return;
      await sleep(this.dice.between(0, 200));
      if (await this.repair()) await this.#attempt(command);
    }
  }

  /** Looks at the roster, and is true if it is fit for the next change. If not, it works toward that. */
  async repair(): Promise<boolean> {
    const { scene } = this;
    const status = await scene.cluster.client.membership.getStatus({}, { timeoutMs }).catch(answerOf);
    if (typeof status === "string" || status.stale) return false;
    const seen = this.orders.findLast(({ receipt }) => receipt)?.receipt?.rosterVersion ?? 0n;
    if (status.rosterVersion < seen || status.rosterVersion < scene.status.rosterVersion) {
      scene.fail(`status went back to roster version ${status.rosterVersion}`);
    }
    scene.status = status;
    if (status.transition) return false;
    const unseated = this.#unseated;
    const member = status.members.find(({ name }) => name === unseated?.name);
    if (member && unseated && (member.diskId === unseated.disk || member.role !== unseated.role)) {
      await this.#order("reseat", "reseatMember", { name: member.name });
      return false;
    }
    this.#unseated = undefined;
    return true;
  }

  async #attempt(command: (typeof commands)[number]): Promise<void> {
    const { scene, dice } = this;
    const { members, leader } = scene.status;
    const voters = members.filter(({ role }) => role === Role.VOTER).map(({ name }) => name);
    const learners = members.filter(({ role }) => role === Role.LEARNER).map(({ name }) => name);
    const spare = dice.pick(scene.nodes.filter(({ name }) => ![...voters, ...learners].includes(name)));
    const surplus = voters.length > leastVoters ? voters : [];

    switch (command) {
      case "add":
        if (!spare) return;
        await this.#wipe(spare);
        return this.#order(command, "addMember", { name: spare.name, address: spare.address });
      case "promote":
        if (learners.length === 0) return;
        return this.#order(command, "promoteMember", { name: dice.pick(learners) });
      case "demote":
        if (surplus.length === 0) return;
        return this.#order(command, "demoteMember", { name: dice.pick(surplus) });
      case "remove": {
        const name = dice.pick([...surplus, ...learners]);
        if (!name) return;
        return this.#order(command, "removeMember", { name, keysTo: voters.find((voter) => voter !== name) });
      }
      case "replace": {
        const oldName = dice.pick([leader, ...voters]);
        if (!spare) return this.#attempt("remove");
        await this.#wipe(spare);
        return this.#order(command, "replaceMember", { oldName, newName: spare.name, address: spare.address });
      }
      case "transfer":
        return this.#order(command, "transferLeadership", { name: dice.pick(voters.filter((v) => v !== leader)) });
      case "reseat": {
        const member = dice.pick(members);
        if (!member || members.some(({ health, diskId }) => health !== Health.HEALTHY || diskId === "")) return;
        this.#unseated = { name: member.name, disk: member.diskId, role: member.role };
        await this.#wipe(scene.cluster.process(member.name));
        return this.#order(command, "reseatMember", { name: member.name });
      }
    }
  }

  #wipe(node: ServiceProcess): Promise<unknown> {
    return this.scene.handle(node, async () => {
      this.scene.note(`wipe ${node.name}`);
      await node.wipe();
      await node.start();
    });
  }

  async #order(command: string, call: Call, fields: object): Promise<void> {
    const { scene } = this;
    const traceId = randomBytes(16).toString("hex");
    const order: Order = { command, traceId, answer: "refused" };
    this.orders.push(order);
    // The version keeps a command that a paused authority delivers late from acting on a roster it was not meant for.
    const request = { ...fields, idempotencyKey: traceId, expectedVersion: scene.status.rosterVersion };
    const headers = { traceparent: `00-${traceId}-${traceId.slice(16)}-01` };
    let remark = "";
    for (let attempt = 0; attempt < attempts; attempt++) {
      try {
        order.receipt = (await scene.cluster.client.membership[call](request, { timeoutMs, headers })).receipt;
        order.answer = "acknowledged";
        remark = `index ${order.receipt?.index}`;
        break;
      } catch (error) {
        remark = (error as Error).message;
        if (answerOf(error) === "refused") break;
        order.answer = "unknown";
      }
    }
    if (order.receipt?.outcome === Outcome.COMMITTED) this.changes.add(command);
    scene.note(`${command} ${JSON.stringify(fields)} ${order.answer}: ${remark} (${traceId})`);
  }
}
