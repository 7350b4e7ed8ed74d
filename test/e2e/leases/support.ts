import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { EventKind } from "@quorate/api/v1/ownership";
import { onTestFinished } from "vitest";
import { bundlePath, type Cluster, eventually } from "../harness/vitest.ts";

/** The SDK of the build under test, so that QUORATE_BUNDLE chooses both ends. */
const sdkUrl = () => pathToFileURL(join(dirname(bundlePath()), "sdk.mjs")).href;

export async function connect(cluster: Cluster, options = {}) {
  const { createClient } = await import(sdkUrl());
  const client = createClient({ urls: cluster.urls, token: cluster.token, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** Starts `withLease` with work that lasts until `finish` is called or the lease is lost. */
export function hold(client, name, options) {
  let [begin, finish] = [];
  const held = new Promise((resolve) => {
    begin = resolve;
  });
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const outcome = client
    .withLease(name, options, (lease) => {
      begin(lease);
      return Promise.race([finished, once(lease.signal, "abort")]);
    })
    .then(
      () => "done",
      (error) => error.reason,
    );
  return {
    outcome,
    held: Promise.race([held, outcome.then((reason) => ({ failed: reason }))]),
    finish() {
      finish();
      return outcome;
    },
  };
}

/** A process that waits for a lease, and holds it until it is killed. */
export function spawnHolder(cluster: Cluster, name: string, options) {
  const program = `
    const { createClient } = await import(${JSON.stringify(sdkUrl())});
    const client = createClient(${JSON.stringify({ urls: cluster.urls, token: cluster.token })});
    await client.withLease(${JSON.stringify(name)}, ${JSON.stringify(options)}, () => new Promise(() => {}));`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", program], { stdio: "inherit" });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

/** Runs an action, and waits until the cluster has that many more callers in line. */
export async function joinLine<T>(cluster: Cluster, count: number, action: () => T): Promise<T> {
  const waiting = async () => (await cluster.status()).shares.find(({ name }) => name === "waiters")?.used ?? 0n;
  const before = await waiting();
  const started = action();
  await eventually(async () => (await waiting()) >= before + BigInt(count), { what: "the waiters" });
  return started;
}

/** Everyone who has held a lease since a revision, in order. */
export async function holdersSince(cluster: Cluster, name: string, afterRevision: bigint): Promise<string[]> {
  const { revision } = await cluster.client.ownership.listLeases({});
  const holders = [];
  for await (const page of cluster.client.ownership.watch({ prefix: name, afterRevision })) {
    holders.push(...page.events.filter(({ kind }) => kind === EventKind.ACQUIRED).map(({ lease }) => lease.holder));
    if (page.revision >= revision) return holders;
  }
}
