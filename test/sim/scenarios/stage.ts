import { create } from "@bufbuild/protobuf";
import { Reason } from "@quorate/api/v1/errors";
import { Outcome } from "@quorate/api/v1/membership";
import { CommandSchema, SessionSchema } from "@quorate/api/v1/ownership";
import { Promotion } from "@quorate/api/v1/roster";
import { defaultNodeSettings, type Envelope } from "@quorate/node/logic";
import { votersOf } from "@quorate/state";
import { expect } from "vitest";
import { currentBuild } from "../builds/current.ts";
import { isLed } from "../checks/liveness.ts";
import { Referee } from "../checks/referee.ts";
import { administer } from "../load/administrators.ts";
import { command } from "../load/commands.ts";
import { Load } from "../load/load.ts";
import { createWorld, type World } from "../world/world.ts";

/** A scripted run. Every invariant of the random runs is checked throughout. */
export class Stage {
  readonly world: World;
  readonly load: Load;
  #keys = 0;

  constructor(world: World) {
    this.world = world;
    this.load = new Load(world, new Referee(world));
  }

  get state() {
    return this.load.referee.ledger.state;
  }

  get voters() {
    return votersOf(this.state.roster);
  }

  get leader() {
    return this.world.leader?.name;
  }

  get term() {
    return this.world.leader?.replica.raft.state.term;
  }

  host(name) {
    return this.world.hosts.find((host) => host.name === name);
  }

  log(name) {
    return this.host(name).replica.raft.state.log;
  }

  /** The outcome or the reason of a command. */
  async run(kind, fields = {}, timeoutMs = 10_000) {
    const { value, refusal } = await administer(this.load, "admin", command(kind, fields), timeoutMs);
    return refusal ? Reason[refusal.reason] : Outcome[value.receipt.outcome];
  }

  add(name, fields = {}) {
    return this.run("add", { name, address: this.host(name).address, zone: this.host(name).zone, ...fields });
  }

  async status() {
    const { value } = await this.load.call("admin", (authority, caller) => authority.status(caller), {
      timeoutMs: 5000,
    });
    return value;
  }

  async member(name) {
    return (await this.status()).members.find((member) => member.name === name);
  }

  /** Assigns new keys in one batch, and says whether that committed. */
  async write(count = 1, timeoutMs = 3000) {
    const assign = () => ({ case: "assign", value: { key: `key${this.#keys++}`, home: "n1" } });
    const commands = Array.from({ length: count }, () => create(CommandSchema, { kind: assign() }));
    const session = create(SessionSchema, { id: this.world.random.id(), sequence: 1n });
    const send = (authority, caller) => authority.writeBatch({ session, commands }, caller);
    return (await this.load.call("client", send, { timeoutMs })).value !== undefined;
  }

  async eventually(holds, withinMs = 10_000, everyMs = 20) {
    expect(await this.world.within(withinMs, holds, everyMs), `${holds}`).toBe(true);
  }

  /** Drops the Raft messages for which this is true, in place of any earlier rule. */
  drop(matches?: (message, envelope: Envelope) => unknown) {
    this.world.network.filter =
      matches && ((envelope) => envelope.body.case === "raft" && matches(envelope.body.value, envelope));
  }

  separate(some, others) {
    const addresses = (names) => names.map((name) => this.host(name).address);
    this.world.network.separate(addresses(some), addresses(others));
  }
}

/** Hosts n1, n2 and so on: first the voters, of which n1 leads, then the learners, then blank ones. */
export async function play(cast, script: (stage: Stage) => Promise<void>) {
  const { voters, learners = 0, blank = 0, policy = { promotion: Promotion.MANUAL }, settings, seed = 1 } = cast;
  const world = createWorld(seed, {
    hosts: voters + learners + blank,
    settings: { ...defaultNodeSettings, ...settings },
    build: cast.build ?? currentBuild,
  });
  const stage = new Stage(world);
  const played = world.scheduler.run(async () => {
    for (const host of world.hosts) host.start();
    await stage.eventually(() => world.hosts.every((host) => host.replica));
    await stage.run("bootstrap", { policy });
    for (const [at, { name }] of world.hosts.slice(0, voters + learners).entries()) {
      if (at > 0) expect(await stage.add(name)).toBe("COMMITTED");
      if (at > 0 && at < voters) await stage.run("promote", { name });
    }
    await stage.eventually(() => isLed(world) && stage.voters.length === voters);
    await world.sleep(1200);
    await script(stage);
  });
  await played.catch((error) => {
    console.error(world.trace.slice(-40).join("\n"));
    throw error;
  });
}
