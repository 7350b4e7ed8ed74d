import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { type Operation, repeat } from "./load.ts";
import type { Sample } from "./results.ts";
import type { System, UnaryTarget } from "./systems/system.ts";
import { unaryWriter } from "./systems/unary.ts";
import { cpuMs } from "./usage.ts";

interface Order {
  readonly target: UnaryTarget;
  readonly inFlight: number;
  readonly seconds: number;
}

const flag = "--unary-caller";
/** A grpc-js call costs its process more than it costs etcd, so one process would be what is measured. */
const processes = Math.min(8, Math.max(2, availableParallelism()));
let callers: ChildProcess[] | undefined;

export const isUnaryCaller = process.argv[2] === flag;

/** The whole life of a copy of the benchmark that only makes calls. */
export async function serveOrders(): Promise<never> {
  const writers = new Map<string, Operation>();
  process.on("disconnect", () => process.exit());
  for (process.send("ready"); ; ) {
    const [{ target, inFlight, seconds }]: Order[] = await once(process, "message");
    if (!writers.has(target.address)) writers.set(target.address, unaryWriter(target));
    const end = performance.now() + seconds * 1000;
    process.send(await repeat(writers.get(target.address), inFlight, () => performance.now() < end));
  }
}

/** Unary writes a second. Both systems are called by the same processes, which stay warm between rounds. */
export async function unaryRate(system: System, inFlight: number, seconds: number): Promise<Sample> {
  if (!callers) {
    callers = Array.from({ length: processes }, () => fork(process.argv[1], [flag]));
    await Promise.all(callers.map(answerOf));
  }
  const order: Order = { target: system.unaryTarget(), inFlight: Math.ceil(inFlight / processes), seconds };
  const pids = system.pids();
  const [cpu, start] = [cpuMs(pids), performance.now()];
  for (const caller of callers) caller.send(order);
  const count = (await Promise.all(callers.map(answerOf))).reduce((sum, each) => sum + each);
  return { value: (count * 1000) / (performance.now() - start), cpuUs: ((cpuMs(pids) - cpu) * 1000) / count };
}

export function dismissUnaryCallers(): void {
  for (const caller of callers ?? []) caller.kill();
  callers = undefined;
}

function answerOf(caller: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    const died = () => reject(new Error("a calling process died"));
    caller.once("exit", died).once("message", (count: number) => {
      caller.off("exit", died);
      resolve(count);
    });
  });
}
