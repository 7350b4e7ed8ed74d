import type { Connection } from "@quorate/runtime";
import { Argument, type Command, Option } from "commander";
import { CliError, defaultUrl, print, printJson, serviceOption } from "../shared/index.ts";
import { parseTimeout } from "../shared/options.ts";

interface Flags {
  listen: string;
  credentials?: string;
  tlsCert?: string;
  timeout: number;
  json?: boolean;
}

export function addHealthCommand(parent: Command): void {
  parent
    .command("health")
    .description("check a service on this machine; it reads the service's own variables")
    .addArgument(new Argument("[check]", "a blank node is live, not ready").choices(["live", "ready"]).default("ready"))
    .addOption(serviceOption("--listen <host:port>", "the service's --listen").default(new URL(defaultUrl).host))
    .addOption(serviceOption("--credentials <directory>", "its --credentials; an authority needs none"))
    .addOption(serviceOption("--tls-cert <file>", "an authority's --tls-cert, if it has one"))
    .addOption(new Option("--timeout <duration>", "how long to wait").argParser(parseTimeout).default(3000, "3s"))
    .option("--json", "print JSON")
    .action(run);
}

async function run(check: "live" | "ready", flags: Flags): Promise<void> {
  const { ConnectError, createClient } = await import("@connectrpc/connect");
  const health = await import("@quorate/api/grpc/health");
  const address = flags.listen
    .trim()
    .replace(/^0\.0\.0\.0:/, "127.0.0.1:")
    .replace(/^\[[0:]+\]:/, "[::1]:");
  const connection = await connect(address, flags);
  const { problemHeader } = await import("@quorate/runtime");
  let problem = "";
  const onHeader = (header: Headers): void => {
    problem = decodeURIComponent(header.get(problemHeader) ?? "");
  };
  const response = await createClient(health.Health, connection.transport)
    .check({ service: check === "live" ? "live" : "" }, { timeoutMs: flags.timeout, onHeader })
    .catch((error: unknown) => {
      const hint = flags.credentials ? "" : " (a node or a sink needs --credentials)";
      throw new CliError(`no answer from ${address}: ${ConnectError.from(error).rawMessage}${hint}`);
    })
    .finally(() => connection.close());

  if (response.status !== health.HealthCheckResponse_ServingStatus.SERVING) {
    throw new CliError(`${address} is live but not ready: ${problem || "its log says why"}`);
  }
  if (flags.json) printJson(health.HealthCheckResponseSchema, response);
  else print(check);
}

async function connect(address: string, flags: Flags): Promise<Omit<Connection, "stream">> {
  const { dial, loadCredentials, splitAddress } = await import("@quorate/runtime");
  splitAddress(address);
  const current = flags.credentials === undefined ? undefined : loadCredentials(flags.credentials);
  if (current && current.role !== "authority") return dial(address, current.role, { current });

  const { createGrpcTransport, Http2SessionManager } = await import("@connectrpc/connect-node");
  const baseUrl = `${flags.tlsCert ? "https" : "http"}://${address}`;
  // A public certificate seldom names the local address, and this call carries no secret.
  const sessionManager = new Http2SessionManager(baseUrl, {}, { rejectUnauthorized: false });
  return { transport: createGrpcTransport({ baseUrl, sessionManager }), close: () => sessionManager.abort() };
}
