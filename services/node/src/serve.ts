import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { getHeapStatistics } from "node:v8";
import { FeedService } from "@quorate/api/internal/v1/audit";
import { ControlService, type Notice } from "@quorate/api/internal/v1/control";
import { PeerService } from "@quorate/api/internal/v1/peer";
import { type Client, createClient } from "@quorate/client";
import { examineNames, parseAddress } from "@quorate/policy";
import {
  internalService,
  machineService,
  OperatorError,
  type Runtime,
  readTextFile,
  type Service,
  serveInternal,
  softwareVersion,
  splitAddress,
  watchStorage,
} from "@quorate/runtime";
import { openDisk, type SqliteDisk } from "@quorate/storage";
import { createControlService } from "./control-service.ts";
import { createFeedService } from "./feed-service.ts";
import { limitHeapGrowth } from "./heap-growth.ts";
import { type Application, joinCluster } from "./join.ts";
import { startNode } from "./logic/index.ts";
import type { Node, NodeSettings } from "./logic/ports.ts";
import { createMeasure, observeGauges } from "./metrics.ts";
import { createNetwork, createPeerService } from "./peers/peer-network.ts";
import { createPeersFile } from "./peers-file.ts";
import { examineSettings, warnOfSettings } from "./settings-check.ts";
import { OpenStreams } from "./streams.ts";

export interface NodeOptions extends Omit<Application, "address"> {
  readonly listen: string;
  /** With port 0, the port that was bound is advertised. */
  readonly advertise: string;
  readonly dataDir: string;
  readonly credentials: string;
  /** The authorities to ask for admission, and the PEM certificates to trust there. */
  readonly join?: { readonly urls: readonly string[]; readonly ca: string | undefined } | undefined;
  readonly tuning: Omit<NodeSettings, keyof Application | "softwareVersion">;
  readonly diskWorker: URL;
  /** The node has stopped for good, and the process should exit with this error. */
  onFailure(error: Error): void;
}

const idleLinkMs = 60_000;
/** A disk that has failed may never answer again. */
const failedCloseMs = 1000;

/** Starts a node on a real disk and network. If it rejects, the message is one line for the operator. */
export async function serveNode(options: NodeOptions, runtime: Runtime): Promise<Service> {
  const authorities = options.join && createClient({ ...options.join, token: readJoinToken(options.credentials) });
  const disk = await openDisk(options.dataDir, options.diskWorker);
  // After the worker has started, because a changed flag makes V8 discard Node's precompiled code.
  limitHeapGrowth();
  try {
    return await serveOn(disk, authorities, options, runtime);
  } catch (error) {
    await disk.close();
    throw error;
  }
}

async function serveOn(
  disk: SqliteDisk,
  authorities: Client | undefined,
  options: NodeOptions,
  runtime: Runtime,
): Promise<Service> {
  const { name, zone, controlEndpoint, hold } = options;
  const { clock, random, tracer, log, meter, credentials, vitals } = runtime;
  let notice: Notice | undefined;
  let failure: Error | undefined;
  let announce: (node: Node) => void = () => {};
  const started = new Promise<Node>((resolve) => {
    announce = resolve;
  });
  const streams = new OpenStreams();
  const peers = { credentials, receiver: started, streams, idleMs: idleLinkMs };

  // It listens first: a port in use then changes nothing, and a node that is loading a large state is live.
  const listener = await serveInternal(runtime, {
    listen: options.listen,
    problem: vitals.problem,
    services: [
      internalService(PeerService, "node", createPeerService(peers)),
      internalService(ControlService, "authority", createControlService(started, streams)),
      internalService(FeedService, "audit", createFeedService(started)),
      machineService(runtime),
    ],
  });
  const address = parseAddress(options.advertise.replace(/:0+$/, `:${splitAddress(listener.address).port}`));
  const node = await startNode(
    { ...options.tuning, name, address, zone, controlEndpoint, softwareVersion },
    {
      clock,
      random,
      tracer,
      log,
      disk,
      network: createNetwork(peers),
      peersFile: createPeersFile(options.dataDir),
      certificateExpiry: () => credentials.current.expiry,
      measure: createMeasure(meter),
      fail(error) {
        failure = error;
        void Promise.race([disk.close().catch(() => {}), delay(failedCloseMs)]).then(() => options.onFailure(error));
      },
    },
  );
  if (failure) throw failure;
  // Locks the directory, even if the node has had nothing to write yet.
  await disk.commit({});
  node.subscribe((next) => {
    notice = next;
  });
  const heapBytes = getHeapStatistics().heap_size_limit;
  node.subscribe(warnOfSettings(log, heapBytes));
  vitals.requires(() => notice?.profile?.problem ?? "");
  vitals.add(() => (notice ? examineSettings(notice, heapBytes) : []));
  vitals.add(() => {
    const { leading, names, maxNames } = node.gauges();
    return leading ? examineNames(names, maxNames ?? 0) : [];
  });
  watchStorage(runtime, join(options.dataDir, "raft"));
  observeGauges(meter, node, name);
  if (hold && !authorities) log.warn({}, "--hold has no effect without --join: use `quorate member update --hold`");
  announce(node);

  const stopping = new AbortController();
  if (authorities) {
    const ports = { clock, random, log, join: authorities.membership.join, notice: () => notice };
    const joining = joinCluster({ name, address, zone, controlEndpoint, hold }, { ...ports, signal: stopping.signal });
    void joining.then(() => authorities.close());
  }
  return {
    address: listener.address,
    async stop() {
      stopping.abort();
      await node.stop();
      await streams.flush();
      await Promise.all([listener.close(), disk.close()]);
    },
  };
}

function readJoinToken(credentials: string): string {
  const path = join(credentials, "join.token");
  const token = readTextFile(path).trim();
  if (!/^[!-~]+$/.test(token)) throw new OperatorError(`${path} must hold one token and nothing else`);
  return token;
}
