import { Health, Promotion, Role } from "@quorate/api/v1/roster";
import {
  type Cluster,
  type ClusterOptions,
  eventually,
  type ServiceProcess,
  startCluster,
} from "../../e2e/harness/index.ts";
import { repeat } from "../load.ts";
import {
  electionMs,
  heartbeatMs,
  keyCount,
  keys,
  type Swap,
  type System,
  type UnaryTarget,
  untimed,
  type WithLock,
} from "./system.ts";

/** As deployed: three nodes, an authority and a sink, with a token and mutual TLS. */
export class Quorate implements System<ServiceProcess> {
  #lockers: [WithLock, WithLock] | undefined;
  readonly #freed: string[] = [];
  #members: string[] = [];
  #count = 3;

  private constructor(readonly cluster: Cluster) {}

  static async start(options: ClusterOptions = {}): Promise<Quorate> {
    const cluster = await startCluster({
      policy: { promotion: Promotion.MANUAL },
      nodeArgs: ["--heartbeat", `${heartbeatMs}ms`, "--election-timeout", `${electionMs}ms`],
      ...options,
    });
    const assign = (count: number) =>
      cluster.client.ownership.assignKey({ key: keys[count], home: `n${(count % 3) + 1}` });
    await repeat(assign, 256, (count) => count < keyCount);
    return new Quorate(cluster);
  }

  pids(): number[] {
    return this.cluster.local.processes.flatMap(({ pid }) => pid ?? []);
  }

  async settle(): Promise<[ServiceProcess, ...ServiceProcess[]]> {
    const level = async () => {
      const status = await this.cluster.status();
      return status.members.every(({ health, lag }) => health === Health.HEALTHY && lag === 0n) && status;
    };
    const { leader, members } = await eventually(level, { what: "Quorate's members to agree" });
    this.#members = members.map(({ name }) => name);
    const followers = this.#members.filter((name) => name !== leader);
    return [this.cluster.process(leader), ...followers.map((name) => this.cluster.process(name))];
  }

  async readyForChange(): Promise<void> {
    await this.settle();
  }

  write(count: number): Promise<unknown> {
    return this.cluster.client.ownership.advanceKey({ key: keys[count % keyCount] });
  }

  unaryTarget(): UnaryTarget {
    return { system: "quorate", address: this.cluster.authority.address, token: this.cluster.token };
  }

  async lockers(): Promise<[WithLock, WithLock]> {
    const locker = (): WithLock => {
      const client = this.cluster.local.connect(this.cluster.urls);
      return (name, work) => client.withLease(name, { ttl: 10_000 }, work);
    };
    this.#lockers ??= [locker(), locker()];
    return this.#lockers;
  }

  writeDuringFault(count: number): Promise<unknown> {
    return this.write(count);
  }

  read(count: number): Promise<unknown> {
    return this.cluster.client.ownership.getKey({ key: keys[count % keyCount] });
  }

  async define(): Promise<ServiceProcess> {
    const address = this.#freed.shift() ?? (await this.cluster.ports.take());
    return this.cluster.defineNode(`n${++this.#count}`, { address });
  }

  async prepare(): Promise<ServiceProcess> {
    return (await this.define()).start();
  }

  async add(member: ServiceProcess, timed = untimed): Promise<void> {
    await timed(() => this.cluster.client.membership.addMember({ name: member.name, address: member.address }));
    if (!member.running) await member.start();
  }

  async promote({ name }: ServiceProcess, timed = untimed): Promise<void> {
    await timed(() => this.cluster.client.membership.promoteMember({ name }));
  }

  async remove({ name }: ServiceProcess, timed = untimed): Promise<void> {
    const keysTo = this.#members.find((member) => member !== name);
    await timed(() => this.cluster.client.membership.removeMember({ name, keysTo }));
  }

  async replace(outgoing: ServiceProcess, { name, address }: ServiceProcess): Promise<void> {
    await this.cluster.client.membership.replaceMember({ oldName: outgoing.name, newName: name, address });
  }

  async moveAll(swaps: Swap<ServiceProcess>[]): Promise<void> {
    const members = swaps.map(({ incoming: { name, address } }) => ({ name, address, role: Role.VOTER }));
    const heirs = swaps.map(({ outgoing, incoming }) => ({ member: outgoing.name, heir: incoming.name }));
    await this.cluster.client.membership.applyRoster({ roster: { members, heirs }, prune: true });
  }

  async discard(member: ServiceProcess): Promise<void> {
    await member.wipe();
    this.#freed.push(member.address);
  }

  close(): Promise<void> {
    return this.cluster.close();
  }
}
