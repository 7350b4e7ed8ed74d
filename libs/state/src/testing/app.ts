import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { AwaitAssignmentSchema } from "@quorate/api/internal/v1/control";
import { QuerySchema } from "@quorate/api/v1/ownership";
import { answerQueries, assignmentOf, beginGeneration, getGroup, recoveredRoster } from "../index.ts";
import { Machine, traceparent } from "./machine.ts";

export const ttlMs = 5000;
export const ttl = durationFromMs(ttlMs);
export const text = (value: string) => new TextEncoder().encode(value);
export const op = (kind: string, value) => ({ kind: { case: kind, value } });
export const at = (kind: string, name: string, epoch: bigint, partition = 0) => ({
  subject: { case: kind, value: name },
  epoch,
  partition,
});

const origin = { actor: "app" };

/** A machine at cluster version 2, with the calls of one application. Its group is named "g". */
export class App extends Machine {
  constructor(policy = {}) {
    super(policy);
    this.upgrade();
  }

  send(kind: string, value, waitMs = 0) {
    const session = { id: "app", sequence: this.index, floor: this.index };
    return this.batch({ origin, session, commands: [op(kind, value)], waitMs: BigInt(waitMs) })[0];
  }

  ask(kind: string, name: string, more = {}) {
    return answerQueries(this.state, [create(QuerySchema, { ...op(kind, name), ...more })])[0];
  }

  open(): bigint {
    return this.send("openPresence", { holder: "h", ttl }).news.presence;
  }

  /** In a new presence. Gives the worker's place, with the result. */
  join(member: string, partitions: number, more = {}) {
    const place = { presence: this.open(), claim: 1n };
    return { ...place, ...this.send("joinGroup", { ...place, group: "g", member, partitions, ...more }) };
  }

  assignment({ presence, claim }, afterVersion = 0n) {
    const request = { presence, claim, afterVersion };
    return assignmentOf(this.state, create(AwaitAssignmentSchema, { request, origin }));
  }

  partitions() {
    return getGroup(this.state, { group: "g", from: 0, pageSize: 0 }).partitions;
  }

  /** One letter for each partition's owner, or a dash. */
  owners(): string {
    return this.partitions()
      .map(({ owner }) => owner || "-")
      .join("");
  }

  /** Every worker releases what it was told to give up. */
  obey(): void {
    for (const [partition, { owner, epoch, giveUp }] of this.state.groups.get("g").partitions.entries()) {
      const row = giveUp && this.state.workers.get(owner).row;
      if (row) this.send("releasePartition", { presence: row.presence, claim: row.claim, partition, epoch });
    }
  }

  expireWorkers(): void {
    this.append({ case: "expiry", value: { workers: [...this.state.workers.keys()] } });
  }

  revoke(lease: string, epochs: bigint[], now = false): void {
    this.change({ command: "revoke-lease", target: lease, revocation: { lease, epochs, now } });
  }

  recover(): void {
    const roster = recoveredRoster(this.state, [{ name: "a", address: "new:1", nonVoter: false }], () => "rebuilt");
    const position = { index: this.log.length, term: 2 };
    const generation = this.state.epoch + 1_000_000n;
    beginGeneration(this.state, { generation, roster, position, timeMs: 5, detail: "", traceparent });
  }
}
