import { execFileSync } from "node:child_process";

/** The IDs of the processes whose command line holds `text`. That of a zombie holds only its name. */
export function processesWith(text: string): number[] {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => line.includes(text)).map((line) => Number.parseInt(line, 10));
}
