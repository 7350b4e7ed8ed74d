import type { Command } from "commander";

export function addDemoCommand(parent: Command): void {
  parent
    .command("demo")
    .description("take a scripted tour on real local processes")
    .action(async () => (await import("../local/demo.ts")).runDemo());
}
