import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addAuditCommand } from "./commands/audit.ts";
import { addCertCommand } from "./commands/cert.ts";
import { addInitCommand } from "./commands/init.ts";
import { addServeAuditCommand } from "./commands/serve-audit.ts";
import { addTokenCommand } from "./commands/token.ts";

export function createProgram(): Command {
  // Subcommands inherit these settings when they are made with `parent.command(name)`.
  const program = new Command("quorate")
    .description("A consensus cluster whose voting membership is safe and easy to operate")
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });

  const serve = program.command("serve").description("run one of the three services");
  addServeAuditCommand(serve);
  addAuditCommand(program);
  addInitCommand(program);
  addCertCommand(program);
  addTokenCommand(program);

  return program;
}
