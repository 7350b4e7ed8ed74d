import type { Client } from "@quorate/client";
import { CliError, exitStatus, print } from "../shared/index.ts";
import { eventually } from "./eventually.ts";
import type { LocalCluster } from "./local-cluster.ts";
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

/** Each step runs the real command, shows what it printed, and fails the tour if it ends otherwise than told. */
class Tour {
  readonly #client: Client;
  #step = 0;

  constructor(
    private readonly cluster: LocalCluster,
    private readonly url: string,
    private readonly ports: PortBlock,
    private readonly collector: SpanCollector,
  ) {
    this.#client = cluster.connect([url]);
  }

  async run(): Promise<void> {
    const [viewer, nodes] = await this.#start();

    this.#say("Found the cluster. The other nodes join by themselves, and are promoted once they have caught up");
    await this.#quorate("bootstrap --target-voters 3");
    await awaitFormation(this.#client, 3, 3);
    await this.#quorate("status --wait-healthy");

    this.#say("A read-only token is denied, and even the admin may not go below three voters");
    await this.#quorate("member remove n3", "PERMISSION_DENIED", viewer);
    await this.#quorate("member remove n3", "BELOW_TARGET");

    const { leader } = await this.#client.membership.getStatus({});
    this.#say(`Give the voters work: a key whose home is the leader, ${leader}, and a lease`);
    await this.#quorate(`key assign ${key} ${leader}`);
    await this.#quorate(`lease acquire ${lease} --holder worker-1 --ttl 1m`);
    const epoch = (await this.#client.ownership.getLease({ name: lease })).lease?.epoch;

    const victim = nodes.find(({ name }) => name === leader);
    this.#say(`Kill the leader (kill -9 ${victim?.pid}). Another takes over, and the lease keeps its holder and epoch`);
    await victim?.kill();
    const incoming = await this.cluster.defineNode("n4", await this.ports.take(), { zone: "a" }).start();
    await this.#quorate(`lease renew ${lease} ${epoch}`);

    this.#say(`Replace ${leader} with a new node. It catches up, takes the vote in one step, and inherits the key`);
    const receipt = await this.#quorate(`member replace ${leader} n4 ${incoming.address} --zone a`);
    await this.#quorate(`key get ${key}`);
    await this.#quorate("status --wait-healthy");

    await this.#showHistory(/\b[0-9a-f]{32}\b/.exec(receipt)?.[0] ?? "");
  }

  /** Resolves to a read-only token and the nodes. */
  async #start(): Promise<[string, ServiceProcess[]]> {
    const { cluster, ports, url } = this;
    this.#say("Start three nodes, an authority and an audit sink, each a process of its own");
    const viewer = await cluster.createToken("viewer", ["administration:read"]);
    const nodes: ServiceProcess[] = [];
    for (const [index, zone] of ["a", "b", "c"].entries()) {
      nodes.push(cluster.defineNode(`n${index + 1}`, await ports.take(), { zone, join: [url] }));
    }
    const addresses = nodes.map(({ address }) => address);
    const sink = cluster.defineSink(await ports.take(), addresses);
    cluster.defineAuthority("authority", new URL(url).host, addresses, sink.address);
    await Promise.all(cluster.processes.map((service) => service.start()));
    print("", ...cluster.processes.map(({ name, address, pid }) => `   ${name.padEnd(10)} ${address}  pid ${pid}`));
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

    this.#say("The sink has the whole history, with who did what, and the denial and the refusal too");
    await this.#quorate("audit list");
    this.#say(`The replacement as one trace, ${traceId}, from the spans that the services sent over OTLP`);
    print("", ...waterfall(this.collector.trace(traceId)).map((line) => `   ${line}`));
  }

  #say(text: string): void {
    print(...(this.#step > 0 ? [""] : []), `${++this.#step}. ${text}`);
  }

  async #quorate(line: string, refusal?: string, token = this.cluster.token): Promise<string> {
    print("", `   $ quorate ${line}`);
    const env = { QUORATE_URL: this.url, QUORATE_TOKEN: token };
    const { status, stdout, stderr } = await this.cluster.run(line.split(" "), { env });
    const lines = `${stderr}${stdout}`.trimEnd().split("\n");
    print(...lines.map((each) => `   ${each}`.trimEnd()));
    const expected = refusal ? status === exitStatus.failed && stderr.includes(refusal) : status === exitStatus.done;
    if (!expected) throw new CliError(`the demo expected ${refusal ?? "success"} from "quorate ${line}"`);
    return stdout;
  }
}
