import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, PortBlock } from "../../e2e/harness/index.ts";
import { Network } from "../../e2e/harness/network.ts";
import { EtcdMember } from "./etcd-member.ts";
import type { Stubs } from "./stubs.ts";
import {
  batchSize,
  keyCount,
  type Swap,
  type System,
  type Timed,
  type UnaryTarget,
  untimed,
  type WithLock,
} from "./system.ts";
import { connectToEtcd, putAt } from "./unary.ts";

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

  readonly #lockClients: Stubs[] = [];
  #lockers: Promise<[WithLock, WithLock]> | undefined;

  private constructor(
    private readonly ports: PortBlock,
    readonly network: Network | undefined,
  ) {}

  /** With `proxies`, the members reach each other through `network`. */
  static async start({ proxies = false } = {}): Promise<Etcd> {
    const etcd = new Etcd(await PortBlock.reserve(), proxies ? new Network() : undefined);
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

  unaryTarget(): UnaryTarget {
    return { system: "etcd", address: this.#member(0).clientAddress };
  }

  lockers(): Promise<[WithLock, WithLock]> {
    this.#lockers ??= Promise.all([this.#locker(), this.#locker()]);
    return this.#lockers;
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
    const [client, listen] = [await address(), await address()];
    const peer = this.network ? await address() : listen;
    await this.network?.proxy(name, peer, listen);
    const member = new EtcdMember(name, join(this.#dir, name), client, peer, listen);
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
    this.#freed.push(member.clientAddress, member.peerListen);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#processes].map((member) => this.discard(member)));
    for (const stubs of this.#lockClients) stubs.close();
    this.network?.close();
    this.ports.release();
    rmSync(this.#dir, { recursive: true, force: true });
  }

  #member(index: number): EtcdMember {
    return this.#members[index] as EtcdMember;
  }

  /** All its locks are under one lease, which outlasts the run, so etcd is charged nothing for keeping it alive. */
  async #locker(): Promise<WithLock> {
    const stubs = connectToEtcd(this.#member(0).clientAddress);
    this.#lockClients.push(stubs);
    const { id: lease } = await stubs.call("Lease/LeaseGrant", { ttl: 3600 });
    return async (name, work) => {
      const { key } = await stubs.call("Lock/Lock", { name: Buffer.from(name), lease });
      await work();
      await stubs.call("Lock/Unlock", { key });
    };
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
