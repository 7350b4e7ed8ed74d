import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, PortBlock } from "../../e2e/harness/index.ts";
import { EtcdMember } from "./etcd-member.ts";
import { batchSize, keyCount, keys, type Swap, type System, type Timed, untimed } from "./system.ts";

/** As large as what Quorate keeps for a key: a two-letter home and a 64-bit epoch. */
const value = Buffer.alloc(10, 1);
const puts = keys.map((key) => ({ key: Buffer.from(key), value }));
const putAt = (count: number) => puts[count % keyCount] as (typeof puts)[number];
/** etcd refuses to add a member until every voter has been connected for five seconds. */
const healthGateMs = 5200;
const callMs = 10_000;

export class Etcd implements System<EtcdMember> {
  readonly #dir = mkdtempSync(join(tmpdir(), "quorate-bench-etcd-"));
  readonly #processes = new Set<EtcdMember>();
  readonly #freed: string[] = [];
  /** The leader first, as of the last `settle`. */
  #members: EtcdMember[] = [];
  #count = 0;

  private constructor(private readonly ports: PortBlock) {}

  static async start(): Promise<Etcd> {
    const etcd = new Etcd(await PortBlock.reserve());
    const members = [await etcd.define(), await etcd.define(), await etcd.define()];
    for (const member of members) member.initial = { members, state: "new" };
    etcd.#members = members;
    try {
      await Promise.all(members.map((member) => member.start()));
      await etcd.settle();
      for (let count = 0; count * batchSize < keyCount; count++) await etcd.writeBatch(count);
      return etcd;
    } catch (error) {
      await etcd.close();
      throw error;
    }
  }

  pids(): number[] {
    return [...this.#processes].flatMap(({ pid }) => pid ?? []);
  }

  async settle(): Promise<[EtcdMember, ...EtcdMember[]]> {
    const agreed = async (): Promise<EtcdMember | false> => {
      const statuses = await Promise.all(this.#members.map((member) => member.status()));
      const views = new Set(statuses.map(({ leader, raftAppliedIndex }) => `${leader} ${raftAppliedIndex}`));
      return views.size === 1 && (this.#members.find(({ id }) => id === statuses[0]?.leader) ?? false);
    };
    const leader = await eventually(agreed, { what: "etcd's members to agree" });
    const followers = this.#members.filter((member) => member !== leader);
    this.#members = [leader, ...followers];
    return [leader, ...followers];
  }

  readyForChange(): Promise<void> {
    const youngest = Math.max(...this.#members.map(({ upSince }) => upSince));
    return sleep(Math.max(0, youngest + healthGateMs - performance.now()));
  }

  write(count: number): Promise<unknown> {
    return this.#member(0).stubs.call("KV/Put", putAt(count));
  }

  writeUnary(count: number): Promise<unknown> {
    return this.write(count);
  }

  writeBatch(count: number): Promise<unknown> {
    const success = Array.from({ length: batchSize }, (_, index) => ({ requestPut: putAt(count * batchSize + index) }));
    return this.#member(0).stubs.call("KV/Txn", { success });
  }

  /** A follower forwards to whoever leads, so etcd is charged nothing for a client's search for the new leader. */
  writeDuringFault(count: number): Promise<unknown> {
    return this.#member(1).stubs.call("KV/Put", putAt(count), 3000);
  }

  async read(count: number): Promise<void> {
    const { kvs } = await this.#member(0).stubs.call("KV/Range", { key: putAt(count).key });
    if (kvs?.length !== 1) throw new Error("etcd did not find a key");
  }

  /** An etcd member cannot start until it has been added. */
  prepare(): Promise<EtcdMember> {
    return this.define();
  }

  async define(): Promise<EtcdMember> {
    const name = `e${++this.#count}`;
    const address = async (): Promise<string> => this.#freed.shift() ?? this.ports.take();
    const member = new EtcdMember(name, join(this.#dir, name), await address(), await address());
    this.#processes.add(member);
    return member;
  }

  async add(member: EtcdMember, timed = untimed): Promise<void> {
    await this.#change("MemberAdd", { peerUrls: [`http://${member.peerAddress}`], isLearner: true }, timed);
    this.#members.push(member);
    member.initial = { members: [...this.#members], state: "existing" };
    await member.start();
  }

  promote({ id }: EtcdMember, timed = untimed): Promise<void> {
    return this.#change("MemberPromote", { id }, timed);
  }

  async remove(member: EtcdMember, timed = untimed): Promise<void> {
    const request = { id: member.id };
    const leader = this.#member(0);
    this.#members = this.#members.filter((each) => each !== member);
    // A leader that removes itself can exit before it answers. A survivor then finds no such member.
    await timed(() => leader.stubs.call("Cluster/MemberRemove", request, callMs)).catch(() =>
      this.#change("MemberRemove", request, timed, /member not found/),
    );
  }

  async replace(outgoing: EtcdMember, incoming: EtcdMember): Promise<void> {
    await this.add(incoming);
    await this.promote(incoming);
    await this.remove(outgoing);
  }

  /** etcd allows one learner at a time, and changes one voter at a time. */
  async moveAll(swaps: Swap<EtcdMember>[]): Promise<void> {
    for (const { outgoing, incoming } of swaps) await this.replace(outgoing, incoming);
  }

  async discard(member: EtcdMember): Promise<void> {
    await member.kill("SIGKILL");
    member.stubs.close();
    rmSync(member.dataDir, { recursive: true, force: true });
    this.#processes.delete(member);
    this.#freed.push(member.clientAddress, member.peerAddress);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#processes].map((member) => this.discard(member)));
    this.ports.release();
    rmSync(this.#dir, { recursive: true, force: true });
  }

  #member(index: number): EtcdMember {
    return this.#members[index] as EtcdMember;
  }

  /** etcd refuses where Quorate waits, so its calls are repeated. Only the one that succeeds is timed. */
  async #change(method: string, request: object, timed: Timed, done?: RegExp): Promise<void> {
    const call = (): Promise<unknown> =>
      this.#member(0)
        .stubs.call(`Cluster/${method}`, request, callMs)
        .catch((error: Error) => done?.test(error.message) || Promise.reject(error));
    await eventually(() => timed(call), { what: `etcd's ${method}`, intervalMs: 10 });
  }
}
