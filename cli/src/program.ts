import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };

export function createProgram(): Command {
  // Subcommands inherit these settings when they are made with `parent.command(name)`.
  const program = new Command("quorate")
    .description("A consensus cluster whose voting membership is safe and easy to operate")
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });

  const serve = program.command("serve").description("run one of the three services");

  return program;
}
