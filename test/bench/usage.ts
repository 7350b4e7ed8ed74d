import { readdirSync, readFileSync } from "node:fs";

function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    // A thread can end between the listing and the read.
    return "0";
  }
}

/** CPU time so far, over all threads, from the Linux scheduler: the usual counters move in steps of 10 ms. */
export function cpuMs(pids: number[]): number {
  const threads = pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`));
  return threads.reduce((sum, thread) => sum + Number.parseInt(read(`${thread}/schedstat`), 10), 0) / 1e6;
}

/** The same for the calling thread alone. */
export function threadCpuMs(): number {
  return Number.parseInt(read("/proc/thread-self/schedstat"), 10) / 1e6;
}

/** Resident memory: `VmRSS` is the present figure, and `VmHWM` the peak. */
export function memoryMiB(pid: number | undefined, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s*(\\d+)`)?.[1]) / 1024;
}

/** The machine's CPU time so far: spent working, and withheld by a hypervisor that was running other guests. */
function machineTicks(): { worked: number; stolen: number } {
  const [user = 0, nice = 0, system = 0, , , , , stolen = 0] = read("/proc/stat").match(/\d+/g)?.map(Number) ?? [];
  return { worked: user + nice + system, stolen };
}

const atStart = machineTicks();

/** How much of the CPU time that the machine has wanted since this program started, it did not get. */
export function stolenPercent(): number {
  const now = machineTicks();
  const stolen = now.stolen - atStart.stolen;
  return (100 * stolen) / (stolen + now.worked - atStart.worked);
}
