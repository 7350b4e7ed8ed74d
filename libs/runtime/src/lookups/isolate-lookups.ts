import dns, { type LookupOptions } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { causeOf } from "../operator-error.ts";
import type { World } from "../ports.ts";
import { LookupProcess } from "./lookup-process.ts";

type Callback = Parameters<LookupFunction>[2];

const tryAgainMs = 60_000;

/**
 * Moves this process's host name lookups into a child, until the function returned is called.
 *
 * Node runs two lookups at a time and waits for them before it exits, and its thread pool is sized before any of our
 * code runs. Its other resolver knows neither the hosts file nor search domains. Replacing `dns.lookup` reaches every
 * socket, including those of `fetch` and of the trace exporter.
 */
export function isolateLookups({ clock, log }: Pick<World, "clock" | "log">): () => void {
  const inProcess = dns.lookup;
  let child: LookupProcess | undefined;
  let brokenUntil = Number.NEGATIVE_INFINITY;

  function broken(cause: string): void {
    brokenUntil = clock.now() + tryAgainMs;
    log.warn({ cause }, "cannot run a process for host name lookups, so a slow one may delay the others");
  }

  function childFor(host: string, options: LookupOptions): LookupProcess | undefined {
    if (clock.now() < brokenUntil) return undefined;
    if (child?.hasRoomFor(host, options)) return child;
    // A child is full only of lookups that are stuck, and ending it is the one way to free their threads.
    child?.end();
    child = undefined;
    try {
      child = new LookupProcess(clock, broken);
    } catch (error) {
      broken(causeOf(error));
    }
    return child;
  }

  async function lookUp(host: string, options: LookupOptions, callback: Callback): Promise<void> {
    const answer = await (host && !isIP(host) ? childFor(host, options)?.ask(host, options) : undefined);
    if (!answer || ("error" in answer && clock.now() < brokenUntil)) return inProcess(host, options, callback);
    if ("error" in answer) return callback(Object.assign(new Error(), answer.error), []);
    const [first] = answer.addresses;
    if (options.all || !first) callback(null, answer.addresses);
    else callback(null, first.address, first.family);
  }

  const lookup = (host: string, options: LookupOptions | number | Callback, callback: Callback): void => {
    if (typeof options === "function") void lookUp(host, {}, options);
    else void lookUp(host, typeof options === "number" ? { family: options } : { ...options }, callback);
  };
  dns.lookup = lookup as typeof dns.lookup;
  return () => {
    dns.lookup = inProcess;
    child?.end();
  };
}
