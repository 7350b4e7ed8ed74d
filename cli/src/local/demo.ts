import type { Client } from "@quorate/client";
import { print } from "../shared/index.ts";
import { tourPartitions } from "./demo-partitions.ts";
import { eventually } from "./eventually.ts";
import type { LocalCluster } from "./local-cluster.ts";
import { Narrator } from "./narrator.ts";
import { PortBlock } from "./port-block.ts";
import type { ServiceProcess } from "./service-process.ts";
import { SpanCollector } from "./span-collector.ts";
import { awaitFormation, supervise } from "./supervise.ts";
import { waterfall } from "./waterfall.ts";

const key = "tenant/acme";
const lease = "nightly-report";

export async function runDemo(): Promise<void> {
  const collector = await SpanCollector.start();
  const ports = await PortBlock.reserve();
  await supervise({ env: collector.env, interrupted: 130 }, async (cluster) => {
    const url = `http://${await ports.take()}`;
    await cluster.init();
    await new Tour(cluster, url, ports, collector).run();
  }).finally(() => collector.close());
  print("", `Done in ${process.uptime().toFixed(1)} s, and every process has stopped. Next: quorate dev`);
}

class Tour {
  readonly #client: Client;
  readonly #narrator: Narrator;

  constructor(
    private readonly cluster: LocalCluster,
    private readonly url: string,
    private readonly ports: PortBlock,
    private readonly collector: SpanCollector,
  ) {
    this.#client = cluster.connect([url]);
    this.#narrator = new Narrator(cluster, url);
  }

  async run(): Promise<void> {
    const narrator = this.#narrator;
    const [viewer, nodes] = await this.#start();

    narrator.say("Found the cluster. The other nodes join by themselves, and are promoted once they have caught up");
    await narrator.run("bootstrap --target-voters 3");
    await awaitFormation(this.#client, 3, 3);
    await narrator.run("status --wait-healthy");

    narrator.say("A read-only token is denied, and even the admin may not go below three voters");
    await narrator.run("member remove n3", "PERMISSION_DENIED", viewer);
    await narrator.run("member remove n3", "BELOW_TARGET");

    const { leader } = await this.#client.membership.getStatus({});
    narrator.say(`Give the voters work: a key whose home is the leader, ${leader}, and a lease`);
    await narrator.run(`key assign ${key} ${leader}`);
    await narrator.run(`lease acquire ${lease} --holder worker-1 --ttl 1m`);
    const epoch = (await this.#client.ownership.getLease({ name: lease })).lease?.epoch;

    const victim = nodes.find(({ name }) => name === leader);
    narrator.say(
      `Kill the leader (kill -9 ${victim?.pid}). Another takes over, and the lease keeps its holder and epoch`,
    );
    await victim?.kill();
    const incoming = await this.cluster.defineNode("n4", await this.ports.take(), { zone: "a" }).start();
    await narrator.run(`lease renew ${lease} ${epoch}`);

    narrator.say(`Replace ${leader} with a new node. It catches up, takes the vote in one step, and inherits the key`);
    const receipt = await narrator.run(`member replace ${leader} n4 ${incoming.address} --zone a`);
    await narrator.run(`key get ${key}`);
    await narrator.run("status --wait-healthy");

    await tourPartitions(narrator, this.#client);
    await this.#showHistory(/\b[0-9a-f]{32}\b/.exec(receipt)?.[0] ?? "");
  }

  /** Resolves to a read-only token and the nodes. */
  async #start(): Promise<[string, ServiceProcess[]]> {
    const { cluster, ports, url } = this;
    this.#narrator.say("Start three nodes, an authority and an audit sink, each a process of its own");
    const viewer = await cluster.createToken("viewer", ["administration:read"]);
    const nodes: ServiceProcess[] = [];
    for (const [index, zone] of ["a", "b", "c"].entries()) {
      nodes.push(cluster.defineNode(`n${index + 1}`, await ports.take(), { zone, join: [url] }));
    }
    const addresses = nodes.map(({ address }) => address);
    const sink = cluster.defineSink(await ports.take(), addresses);
    cluster.defineAuthority("authority", new URL(url).host, addresses, sink.address);
    await Promise.all(cluster.processes.map((service) => service.start()));
    this.#narrator.show(cluster.processes.map(({ name, address, pid }) => `${name.padEnd(10)} ${address}  pid ${pid}`));
    return [viewer, nodes];
  }

  async #showHistory(traceId: string): Promise<void> {
    // A replacement has two steps, and the sink's write is the last span of each.
    const complete = (): boolean => {
      const spans = this.collector.trace(traceId);
      const known = new Set(["", ...spans.map(({ spanId }) => spanId)]);
      const stored = spans.filter(({ service }) => service === "audit").length;
      return stored >= 2 && spans.every(({ parentSpanId }) => known.has(parentSpanId));
    };
    await eventually(complete, { what: "the replacement's spans", timeoutMs: 10_000 });

    this.#narrator.say("The sink has the whole history, with who did what, and the denial and the refusal too");
    await this.#narrator.run("audit list");
    this.#narrator.say(`The replacement as one trace, ${traceId}, from the spans that the services sent over OTLP`);
    this.#narrator.show(waterfall(this.collector.trace(traceId)));
  }
}
