import type { NodeOptions } from "@quorate/node";
import { parseAddress, parseEndpoint, parseName, parseZone } from "@quorate/policy";
import type { RuntimeOptions } from "@quorate/runtime";
import type { Command } from "commander";
import { parseUrls, readCaFile } from "../shared/client.ts";
import { argument, formatDuration, parseDuration, parseInteger, serviceOption, UsageError } from "../shared/index.ts";
import { telemetryOptions } from "../shared/service-options.ts";

interface Flags extends Pick<RuntimeOptions, "credentials" | "logLevel" | "metricsListen"> {
  name: string;
  listen: string;
  advertise?: string;
  dataDir: string;
  zone?: string;
  join?: string[];
  hold?: boolean;
  controlEndpoint?: string;
  caFile?: string;
  heartbeat?: number;
  electionTimeout?: number;
  suspectAfter?: number;
  snapshotLogBytes?: number;
  compareEvery?: number;
}

type Tuning = NodeOptions["tuning"];

export function addServeNodeCommand(serve: Command): void {
  const command = serve.command("node").description("run a member of the cluster").action(run);
  for (const option of [
    serviceOption("--name <name>", "the member's name").argParser(argument(parseName)).makeOptionMandatory(),
    serviceOption("--listen <host:port>", "where to accept calls; port 0 takes a free one").makeOptionMandatory(),
    serviceOption("--data-dir <directory>", "where to keep the log; made if missing").makeOptionMandatory(),
    serviceOption("--credentials <directory>", "DIR/node, from `quorate init DIR`").makeOptionMandatory(),
    serviceOption("--advertise <host:port>", "where the others reach it, if not at --listen"),
    serviceOption("--join <urls>", "ask these authorities, comma-separated, to admit it").argParser(parseUrls),
    serviceOption("--zone <zone>", "its zone, recorded when it joins or founds").argParser(argument(parseZone)),
    serviceOption("--hold", "with --join: stay a learner until promoted by a command"),
    serviceOption("--control-endpoint <url>", "its authority's URL, likewise").argParser(argument(parseEndpoint)),
    serviceOption("--ca-file <file>", "with --join: the CA that signed the authority's certificate"),
    serviceOption("--heartbeat <duration>", "how often a leader calls (default: 100ms)").argParser(parseDuration),
    serviceOption("--election-timeout <duration>", "least wait for a leader (default: 1s)").argParser(parseDuration),
    serviceOption("--suspect-after <duration>", "silence until unreachable (default: 3s)").argParser(parseDuration),
    serviceOption("--snapshot-log-bytes <bytes>", "least log between snapshots (default: 16777216)").argParser(
      parseInteger(1),
    ),
    serviceOption("--compare-every <duration>", "how often members compare states (default: 40s)").argParser(
      parseDuration,
    ),
    ...telemetryOptions(),
  ]) {
    command.addOption(option);
  }
}

async function run(flags: Flags): Promise<void> {
  if (flags.dataDir.trim() === "") throw new UsageError("--data-dir is empty");
  const advertise = advertised(flags);
  const { defaultNodeSettings, serveNode } = await import("@quorate/node");
  const { runService } = await import("@quorate/runtime");
  const tuning = tune(flags, defaultNodeSettings);
  const ca = flags.join && flags.caFile ? await readCaFile(flags.caFile) : undefined;
  const join = flags.join && { urls: flags.join, ca };
  const diskWorker = new URL("./disk-worker.mjs", import.meta.url);
  await new Promise((_, onFailure) => {
    runService({ ...flags, role: "node", instance: flags.name }, (runtime) =>
      serveNode({ ...flags, advertise, join, tuning, diskWorker, onFailure }, runtime),
    ).catch(onFailure);
  });
}

function advertised({ listen, advertise }: Flags): string {
  const address = (advertise ?? listen).trim();
  if (/^(0\.0\.0\.0|\[[0:]+\]|\*|):\d+$/.test(address)) {
    throw new UsageError(
      advertise === undefined
        ? `--listen ${listen} is a wildcard: give --advertise, the host and port at which the others reach this node`
        : `--advertise ${advertise} is a wildcard: give the host and port at which the others reach this node`,
    );
  }
  try {
    // Port 0 stands for the one that will be bound.
    parseAddress(address.replace(/:0+$/, ":1"));
  } catch (error) {
    throw new UsageError(`${advertise === undefined ? "--listen" : "--advertise"}: ${(error as Error).message}`);
  }
  return address;
}

function tune(flags: Flags, defaults: Tuning): Tuning {
  const {
    heartbeat: heartbeatMs = defaults.heartbeatMs,
    electionTimeout: electionMs = defaults.electionMs,
    suspectAfter: suspectMs = defaults.suspectMs,
    snapshotLogBytes = defaults.snapshotLogBytes,
    compareEvery: compareMs = defaults.compareMs,
  } = flags;
  if (heartbeatMs < 5 || heartbeatMs > 10_000) throw new UsageError("--heartbeat must be from 5ms to 10s");
  if (compareMs < 1000) throw new UsageError("--compare-every must be at least 1s");
  for (const [flag, ms] of Object.entries({ "--election-timeout": electionMs, "--suspect-after": suspectMs })) {
    if (ms >= 2 * heartbeatMs) continue;
    throw new UsageError(
      `${flag} (${formatDuration(ms)}) must be at least twice --heartbeat (${formatDuration(heartbeatMs)}), ` +
        "or one late heartbeat would look like a failure",
    );
  }
  return { ...defaults, heartbeatMs, electionMs, suspectMs, snapshotLogBytes, compareMs };
}
