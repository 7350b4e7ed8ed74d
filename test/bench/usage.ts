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

/** Resident memory: `VmRSS` is the present figure, and `VmHWM` the peak. */
export function memoryMiB(pid: number | undefined, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s*(\\d+)`)?.[1]) / 1024;
}
