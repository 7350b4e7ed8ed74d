// Usage: node --expose-gc scripts/run.mjs test/bench/state.ts
// Measures the state machine alone: its memory for each byte that it counts, and its longest entries.
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { limits, toPages, usedBytes } from "@quorate/state";
import { acquire, advance, assign, Machine, restored } from "@quorate/state/testing/machine";
import { quit } from "./arguments.ts";
import { machine as hardware, table } from "./markdown.ts";
import { threadCpuMs } from "./usage.ts";

const collect = globalThis.gc ?? quit("run this with node --expose-gc");
const count = 100_000;
const command = (kind: string, value: object) => ({ kind: { case: kind, value } });
const open = () => command("openPresence", { holder: "worker-0123456789", ttl: durationFromMs(5000) });
const nameOf = (at: number, length = 32, lead = "k") => lead + String(at).padStart(length - 1, "0");

function memory(): number {
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Each batch has its own actor, unless one is given, so that no share fills. */
function send(machine: Machine, total: number, make: (at: number) => object, actor?: string): void {
  for (let from = 0; from < total; from += 1000) {
    const commands = Array.from({ length: 1000 }, (_, at) => make(from + at));
    machine.batch({ origin: { actor: actor ?? `actor-${from}` }, commands });
    machine.log.fill(undefined as never);
  }
}

function claims(machine: Machine, total: number, name: (at: number) => string): bigint {
  const { presence } = machine.batch({ origin: { actor: "app" }, commands: [open()] })[0].news;
  send(
    machine,
    total,
    (at) => command("claim", { presence, claim: BigInt(at + 1), name: name(at), wait: true }),
    "app",
  );
  return presence;
}

const keys = (length: number, lead?: string) => (machine: Machine) =>
  send(machine, 2 * count, (at) => assign(nameOf((at * 7919) % (2 * count), length, lead)));

const fills: Record<string, (machine: Machine) => unknown> = {
  "Keys of 8 bytes": keys(8),
  "Keys of 32 bytes": keys(32),
  "Keys of 512 bytes": keys(512),
  "Keys of 512 bytes, with one character beyond Latin-1": keys(510, "€"),
  Leases: (machine) => send(machine, count, (at) => acquire(nameOf(at), "worker-0123456789")),
  "Leases of a presence": (machine) => claims(machine, count, nameOf),
  "Leases with a waiter each": (machine) => [1, 2].map(() => claims(machine, count / 2, nameOf)),
  Presences: (machine) => send(machine, count, open),
};

function footprint(fill: (machine: Machine) => unknown): string[] {
  const start = memory();
  const machine = new Machine().upgrade();
  // Each step is a function, so that no stack frame keeps the first state alive.
  const steps = [
    () => void fill(machine),
    () => void Object.assign(machine, { state: restored(toPages(machine.state, 1000)) }),
  ];
  return steps.map((step) => {
    step();
    machine.state.events.trim(0);
    return ((memory() - start) / usedBytes(machine.state)).toFixed(2);
  });
}

/** Each sets a state up, and gives the entry to time. */
const entries: Record<string, (machine: Machine) => () => unknown> = {
  "Close a presence that has 100,000 leases": (machine) => {
    const presence = claims(machine, count, nameOf);
    return () => machine.batch({ origin: { actor: "app" }, commands: [command("closePresence", { presence })] });
  },
  "Vacate a presence that waits in 50,000 lines": (machine) => {
    const [, id = 0n] = [1, 2].map(() => claims(machine, count / 2, nameOf));
    return () => machine.batch({ vacate: { id, stamp: machine.state.presences.get(id)?.row.stamp } });
  },
  "Resume leases with 50,000 lines": (machine) => {
    machine.state.leasePauseMs = 1000;
    claims(machine, count / 2, nameOf);
    return () => machine.change({ command: "resume-leases", resumeLeases: true });
  },
  "100,000 idempotency keys fall due": (machine) => {
    machine.run(assign("k"));
    for (let at = 0; at < count; at++)
      machine.batch({ origin: { idempotencyKey: nameOf(at) }, commands: [advance("k")] });
    return () => machine.wait(limits.retryMs);
  },
};

function duration(setUp: (machine: Machine) => () => unknown): string {
  const entry = setUp(new Machine().upgrade());
  collect();
  const start = threadCpuMs();
  entry();
  return `${Math.round(threadCpuMs() - start)} ms`;
}

const footprints = Object.entries(fills).map(([title, fill]) => [title, ...footprint(fill)]);
const durations = Object.entries(entries).map(([title, setUp]) => [title, duration(setUp)]);
console.log(`${hardware()}.\n`);
console.log(`${table(["Bytes of memory for each counted byte", "From the log", "From a snapshot"], footprints)}\n`);
console.log(table(["One entry", "CPU"], durations));
