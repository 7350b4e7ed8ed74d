import { execFileSync } from "node:child_process";

/** The IDs of the processes whose command line holds `text`. That of a zombie holds only its name. */
export function processesWith(text: string, parent?: number): number[] {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n");
  const ids = lines.filter((line) => line.includes(text)).map((line) => line.trim().split(/ +/, 2).map(Number));
  return ids.filter(([, its]) => parent === undefined || its === parent).map(([id]) => id);
}
