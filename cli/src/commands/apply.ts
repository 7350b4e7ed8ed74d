import { ApplyRosterResponseSchema, CompareRosterResponseSchema } from "@quorate/api/v1/membership";
import { type DeclaredRoster, DeclaredRosterSchema, Role } from "@quorate/api/v1/roster";
import { decodeTextFile } from "@quorate/runtime/files";
import { type Command, Option } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";
import {
  addClientOptions,
  CliError,
  type ClientOptions,
  exitStatus,
  print,
  printJson,
  withClient,
} from "../shared/index.ts";
import { inputName, readInput } from "../shared/input.ts";

interface Flags extends ChangeFlags {
  file: string;
  prune?: boolean;
  check?: boolean;
}

const example = `
Example:
  policy: { promotion: manual, targetVoters: 3 }
  members:
    - { name: dc1, address: "10.0.1.7:7401", zone: east, role: voter }
    - { name: dc2, address: "10.0.2.7:7401", zone: west, role: voter }
    - { name: dc3, address: "10.0.3.7:7401", zone: far, role: voter, neverLead: true }
  heirs: { old1: dc1 }`;

export function addApplyCommands(parent: Command): void {
  addClientOptions(parent.command("export"))
    .description("print the roster and the policy as a file for `apply`")
    .action(exportRoster);
  const command = parent
    .command("apply")
    .description("take the cluster to the roster in a file, by a safe way")
    .requiredOption("-f, --file <file>", "the roster in YAML or JSON, or - for standard input")
    .option("--prune", "remove the members that the file omits")
    .addOption(
      new Option("--check", "change nothing, and exit 1 if the cluster differs").conflicts(["dryRun", "expectVersion"]),
    )
    .addHelpText("after", example);
  changeCommand(command, "2m").action(apply);
}

async function exportRoster(flags: ClientOptions): Promise<void> {
  const status = await withClient(flags, (client) => client.membership.getStatus({}));
  if (status.stale) {
    const message = "no quorum confirms the roster, so it may be out of date: `quorate status` shows what is known";
    throw new CliError(message, exitStatus.failed, "NO_LEADER");
  }
  const { declare, formatRosterFile } = await import("../roster/write-file.ts");
  if (flags.json) printJson(DeclaredRosterSchema, declare(status));
  else print(...formatRosterFile(declare(status)).trimEnd().split("\n"));
}

async function apply(flags: Flags): Promise<void> {
  const { maxRosterFileBytes, parseRosterFile } = await import("@quorate/policy/roster-file");
  const name = inputName(flags.file);
  const text = decodeTextFile(await readInput(flags.file, maxRosterFileBytes), name);
  let roster: DeclaredRoster;
  try {
    roster = parseRosterFile(text, name);
  } catch (error) {
    throw new CliError((error as Error).message, undefined, "INVALID_REQUEST");
  }
  if (flags.check) return check(roster, flags);
  return runChange(flags, {
    response: ApplyRosterResponseSchema,
    send: ({ membership }, common, options) =>
      membership.applyRoster({ ...common, roster, prune: flags.prune }, options),
    learners: roster.members.filter(({ role }) => role !== Role.LEARNER).map((member) => member.name),
  });
}

async function check(roster: DeclaredRoster, flags: Flags): Promise<void> {
  const response = await withClient(flags, ({ membership }) =>
    membership.compareRoster({ roster, prune: flags.prune }, { timeoutMs: flags.timeout }),
  );
  const { differences, undeclared, rosterVersion } = response;
  if (differences.length > 0) process.exitCode = exitStatus.failed;
  if (flags.json) return printJson(CompareRosterResponseSchema, response);
  const verdict = differences.length > 0 ? "differs, and `apply` would:" : "is as declared";
  print(`Roster version ${rosterVersion} ${verdict}`, ...differences.map((difference) => `  ${difference}`));
  if (undeclared.length > 0) print(`warning: not declared, and not counted without --prune: ${undeclared.join(", ")}`);
}
