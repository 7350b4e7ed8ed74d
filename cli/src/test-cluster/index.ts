/// <reference lib="esnext.disposable" preserve="true" />
import type { Client, ClientOptions } from "@quorate/client";
import { ClusterProcesses } from "./cluster-processes.ts";
import { failOver, form } from "./formation.ts";

export interface TestClusterOptions {
  /** From 1, which is the default, to 9. All of them vote. */
  readonly nodes?: number | undefined;
}

export interface TestCluster extends AsyncDisposable {
  /** The authority's. It stays the same when leaders are killed. */
  readonly url: string;
  /** It has every scope. */
  readonly token: string;
  /** Makes a new client, which is closed with the cluster. */
  client(options?: Partial<ClientOptions>): Client;
  /**
   * Kills the leader with SIGKILL, and starts it again with its data. With three nodes or more, another has taken over
   * by then. Resolves once the cluster serves and every node is healthy, so it can be called any number of times.
   */
  killLeader(): Promise<void>;
  /**
   * Ends a lease now, or every permit of a semaphore, and grants it to the first in line. The holder finds out at its
   * next renewal, as one that was paused would.
   */
  expireLease(name: string): Promise<void>;
  /** The newest lines that each process has logged. */
  logs(): string;
  /** Ends the clients and processes, and deletes the data. */
  close(): Promise<void>;
}

const maxNodes = 9;

/** Starts a real cluster on free loopback ports. It ends with this process, however that ends. */
export async function startCluster({ nodes = 1 }: TestClusterOptions = {}): Promise<TestCluster> {
  if (!Number.isInteger(nodes) || nodes < 1 || nodes > maxNodes) {
    throw new RangeError(`nodes must be a whole number from 1 to ${maxNodes}`);
  }
  const processes = await ClusterProcesses.define(nodes);
  const start = async (): Promise<Client> => {
    await processes.start();
    const client = processes.connect();
    await form(client, processes.nodes);
    return client;
  };
  const admin = await keepingAlive(start()).catch(async (cause: Error) => {
    await keepingAlive(processes.close());
    throw new Error(`the Quorate cluster did not start: ${cause.message}\n${processes.logs()}`, { cause });
  });

  let lastKill: Promise<unknown> = Promise.resolve();
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= keepingAlive(processes.close());
    return closing;
  };
  return {
    url: processes.url,
    token: processes.token,
    client: (options) => processes.connect(options),
    killLeader() {
      // Two at once could take the quorum away.
      const kill = keepingAlive(lastKill.then(() => failOver(admin, processes.nodes, processes.closed)));
      lastKill = kill.catch(() => {});
      return kill;
    },
    async expireLease(name) {
      await admin.ownership.revokeLease({ lease: name, now: true });
    },
    logs: () => processes.logs(),
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** The cluster's processes do not keep this one running, so whatever waits for them must. */
function keepingAlive<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => {}, 60_000);
  return work.finally(() => clearInterval(timer));
}
