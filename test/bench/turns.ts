import { eventually, type ServiceProcess } from "../e2e/harness/index.ts";

/** The longest that an event loop was kept from a 1 ms timer, and the most CPU that its thread used in such a gap. */
export interface LongestTurn {
  readonly wallMs: number;
  readonly cpuMs: number;
}

// One SIGUSR2 starts the watch, and the next ends it. It costs nothing until then.
const probe = `
import { readFileSync } from "node:fs";
const now = () => [performance.now(), parseInt(readFileSync("/proc/thread-self/schedstat", "utf8")) / 1e6];
let timer, longest;
process.on("SIGUSR2", () => {
  if (timer) {
    timer = clearInterval(timer);
    return console.error("turns: " + JSON.stringify({ wallMs: longest[0], cpuMs: longest[1] }));
  }
  let last = now();
  longest = [0, 0];
  timer = setInterval(() => {
    const next = now();
    longest = longest.map((most, at) => Math.max(most, next[at] - last[at]));
    last = next;
  }, 1);
  console.error("turns: {}");
});`;

/** The environment of processes that `longestTurn` can watch. */
export const watchableEnv = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(probe)}` };

/** The worst of these processes, while the work runs. */
export async function longestTurn(services: ServiceProcess[], work: () => Promise<unknown>): Promise<LongestTurn> {
  await Promise.all(services.map(toggle));
  await work();
  const turns = await Promise.all(services.map(toggle));
  const most = (field: keyof LongestTurn): number => Math.max(...turns.map((turn) => turn[field]));
  return { wallMs: most("wallMs"), cpuMs: most("cpuMs") };
}

async function toggle(service: ServiceProcess): Promise<LongestTurn> {
  let answer: LongestTurn | undefined;
  const listen = (line: string): void => {
    if (line.startsWith("turns: ")) answer = JSON.parse(line.slice("turns: ".length));
  };
  service.on("line", listen);
  if (service.pid) process.kill(service.pid, "SIGUSR2");
  await eventually(() => answer !== undefined, { what: `the probe in ${service.name}` });
  service.off("line", listen);
  return answer as LongestTurn;
}
