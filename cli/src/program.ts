import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addApplyCommands } from "./commands/apply.ts";
import { addAuditCommand } from "./commands/audit.ts";
import { addBackupCommand } from "./commands/backup.ts";
import { addBootstrapCommand } from "./commands/bootstrap.ts";
import { addCertCommand } from "./commands/cert.ts";
import { addCompletionCommand } from "./commands/completion.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addDevCommand } from "./commands/dev.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addGroupCommand } from "./commands/group.ts";
import { addHealthCommand } from "./commands/health.ts";
import { addInitCommand } from "./commands/init.ts";
import { addKeyCommand } from "./commands/key.ts";
import { addLeaderCommand } from "./commands/leader.ts";
import { addLeaseCommand } from "./commands/lease.ts";
import { addMemberCommand } from "./commands/member.ts";
import { addPolicyCommand } from "./commands/policy.ts";
import { addPresenceCommand } from "./commands/presence.ts";
import { addRecordCommand } from "./commands/record.ts";
import { addRecoverCommand } from "./commands/recover.ts";
import { addRestoreCommand } from "./commands/restore.ts";
import { addServeAuditCommand } from "./commands/serve-audit.ts";
import { addServeAuthorityCommand } from "./commands/serve-authority.ts";
import { addServeNodeCommand } from "./commands/serve-node.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addTokenCommand } from "./commands/token.ts";
import { addTransactCommand } from "./commands/transact.ts";
import { addUpgradeCommand } from "./commands/upgrade.ts";

export function createProgram(): Command {
  // Subcommands inherit these settings when they are made with `parent.command(name)`.
  const program = new Command("quorate")
    .description("Leases, leader election and partition groups, on a Raft cluster that is safe and easy to operate")
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });

  addDemoCommand(program);
  addDevCommand(program);
  addInitCommand(program);
  addCertCommand(program);
  addTokenCommand(program);
  const serve = program.command("serve").description("run one of the three services");
  addServeNodeCommand(serve);
  addServeAuthorityCommand(serve);
  addServeAuditCommand(serve);
  addHealthCommand(program);
  addBootstrapCommand(program);
  addStatusCommand(program);
  addDoctorCommand(program);
  addApplyCommands(program);
  addMemberCommand(program);
  addLeaderCommand(program);
  addPolicyCommand(program);
  addUpgradeCommand(program);
  addKeyCommand(program);
  addLeaseCommand(program);
  addPresenceCommand(program);
  addRecordCommand(program);
  addTransactCommand(program);
  addGroupCommand(program);
  addAuditCommand(program);
  addRecoverCommand(program);
  addBackupCommand(program);
  addRestoreCommand(program);
  addCompletionCommand(program);
  return program;
}
