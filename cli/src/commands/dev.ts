import type { Command } from "commander";
import type { DevFlags } from "../local/dev.ts";
import { parseInteger } from "../shared/index.ts";

export function addDevCommand(parent: Command): void {
  parent
    .command("dev")
    .description("run a local cluster until Ctrl-C, and print its URL and token")
    .option("--nodes <count>", "how many nodes (default: 3)", parseInteger(1, 9))
    .option("--dir <directory>", "keep the data here, and start from it next time (default: a temporary one)")
    .option("--port <port>", "the authority's port; it uses the next ten too (default: 7400)", parseInteger(1, 65_525))
    .action(async (flags: DevFlags) => (await import("../local/dev.ts")).runDev(flags));
}
