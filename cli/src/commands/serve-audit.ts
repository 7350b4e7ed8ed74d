import type { AuditOptions } from "@quorate/audit";
import { parseAddress } from "@quorate/policy";
import type { RuntimeOptions } from "@quorate/runtime";
import type { Command } from "commander";
import { argument, parseInteger, parseList, serviceOption, UsageError } from "../shared/index.ts";
import { telemetryOptions } from "../shared/service-options.ts";

type Flags = AuditOptions & Pick<RuntimeOptions, "credentials" | "logLevel" | "metricsListen">;

const parseNodes = argument((text) => parseList(text).map((address) => parseAddress(address)));

export function addServeAuditCommand(serve: Command): void {
  const command = serve.command("audit").description("run the audit sink").action(run);
  for (const option of [
    serviceOption("--listen <host:port>", "where to accept calls; port 0 takes a free one").makeOptionMandatory(),
    serviceOption("--data-dir <directory>", "where to keep the records; made if missing").makeOptionMandatory(),
    serviceOption("--credentials <directory>", "DIR/audit, from `quorate init DIR`").makeOptionMandatory(),
    serviceOption("--nodes <host:port,...>", "the nodes to start from").argParser(parseNodes).makeOptionMandatory(),
    serviceOption("--keep-refusals <count>", "how many refusals to keep, and as many denials")
      .argParser(parseInteger(1))
      .default(100_000),
    ...telemetryOptions(),
  ]) {
    command.addOption(option);
  }
}

async function run(flags: Flags): Promise<void> {
  if (flags.dataDir.trim() === "") throw new UsageError("--data-dir is empty");
  if (flags.nodes.length === 0) throw new UsageError("--nodes names no node");
  const { startAudit } = await import("@quorate/audit");
  const { runService } = await import("@quorate/runtime");
  await runService({ ...flags, role: "audit" }, (runtime) => startAudit(flags, runtime));
}
