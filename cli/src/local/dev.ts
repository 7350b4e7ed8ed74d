import { appendFileSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Outcome } from "@quorate/api/v1/membership";
import { readTextFile, replaceFile } from "@quorate/runtime/files";
import * as z from "zod";
import { renderStatus } from "../roster/render-status.ts";
import { CliError, defaultUrl, print, progress } from "../shared/index.ts";
import { eventually } from "./eventually.ts";
import type { LocalCluster } from "./local-cluster.ts";
import { awaitFormation, supervise } from "./supervise.ts";

export interface DevFlags {
  nodes?: number;
  port?: number;
  dir?: string;
}

/** DIR/dev.json. The roster holds the nodes' addresses, so a restart has to use the same ports. */
const layoutSchema = z.object({ version: z.literal(1), port: z.int(), nodes: z.int().min(1).max(9) });
type Layout = z.infer<typeof layoutSchema>;

const sinkOffset = 10;

export function runDev(flags: DevFlags): Promise<void> {
  return supervise({ dir: flags.dir, interrupted: 0 }, async (cluster) => {
    const { dir } = cluster.options;
    const layout = chooseLayout(dir, flags);
    const url = define(cluster, layout);
    await cluster.init();
    for (const service of cluster.processes) {
      const log = join(dir, `${service.name}.log`);
      service.on("line", (line) => appendFileSync(log, `${line}\n`));
      service.on("crash", (message) => progress(`${message}: see ${log}`));
    }
    await Promise.all(cluster.processes.map((service) => service.start()));
    replaceFile(join(dir, "dev.json"), `${JSON.stringify(layout)}\n`, 0o644);

    const client = cluster.connect([url]);
    const { receipt } = await eventually(() => client.membership.bootstrap({}), { what: "the bootstrap" });
    // A cluster that was there before has whatever roster its user left it with.
    if (receipt?.outcome === Outcome.COMMITTED) {
      const { policy } = await client.membership.getPolicy({});
      await awaitFormation(client, layout.nodes, Math.min(layout.nodes, policy?.targetVoters ?? 1));
    }
    print(
      ...renderStatus(await client.membership.getStatus({})),
      "",
      `Data, logs and credentials: ${dir}${flags.dir === undefined ? " (deleted on exit)" : ""}`,
      `Process IDs: ${cluster.processes.map(({ name, pid }) => `${name} ${pid}`).join(", ")}`,
      `Console: ${url}/`,
      "",
      `export QUORATE_URL=${url}`,
      `export QUORATE_TOKEN=${cluster.token}`,
      "",
      "Ready. Ctrl-C stops everything.",
    );
    await Promise.all(cluster.processes.map((service) => service.exited));
    throw new CliError("every process of the cluster has exited");
  });
}

function chooseLayout(dir: string, flags: DevFlags): Layout {
  const path = join(dir, "dev.json");
  mkdirSync(dir, { recursive: true });
  if (!existsSync(path)) {
    // A first start that failed leaves these behind.
    const foreign = readdirSync(dir).find((name) => !/^(credentials|(n\d|audit|authority)(\.log)?|\..*)$/.test(name));
    if (foreign) throw new CliError(`${dir} holds other files, such as ${foreign}: give an empty or new directory`);
    return { version: 1, port: flags.port ?? Number(new URL(defaultUrl).port), nodes: flags.nodes ?? 3 };
  }
  const saved = readLayout(path);
  if ((flags.port ?? saved.port) !== saved.port) {
    throw new CliError(`the cluster in ${dir} lives at --port ${saved.port}: leave the flag out`);
  }
  if ((flags.nodes ?? saved.nodes) < saved.nodes) {
    throw new CliError(`the cluster in ${dir} has ${saved.nodes} nodes: --nodes can add to them, not drop any`);
  }
  return { ...saved, nodes: flags.nodes ?? saved.nodes };
}

function readLayout(path: string): Layout {
  const text = readTextFile(path);
  try {
    return layoutSchema.parse(JSON.parse(text));
  } catch {
    throw new CliError(`${path} is damaged, or was written by a newer version of Quorate`);
  }
}

/** Returns the authority's URL. */
function define(cluster: LocalCluster, { port, nodes }: Layout): string {
  const at = (offset: number): string => `127.0.0.1:${port + offset}`;
  const url = `http://${at(0)}`;
  const addresses = Array.from({ length: nodes }, (_, index) => at(index + 1));
  for (const [index, address] of addresses.entries()) cluster.defineNode(`n${index + 1}`, address, { join: [url] });
  cluster.defineAuthority("authority", at(0), addresses, at(sinkOffset));
  cluster.defineSink(at(sinkOffset), addresses);
  return url;
}
