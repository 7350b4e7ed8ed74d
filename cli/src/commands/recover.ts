import { InvalidInput, parseAddress, parseName, planRecovery, type RecoveryPlan } from "@quorate/policy";
import type { Command } from "commander";
import {
  addOfflineOptions,
  addRebuildOptions,
  directoryOf,
  type OfflineFlags,
  peersJson,
  peersTable,
  printResult,
  type RebuildFlags,
} from "../recovery/shared.ts";
import { argument, parseList, print, progress, UsageError } from "../shared/index.ts";

interface PlanFlags {
  gone?: string[];
  address?: [string, string][];
  nonVoter?: string[];
  out: string;
  json?: boolean;
}

export function addRecoverCommand(parent: Command): void {
  const group = parent.command("recover").description("go on from the survivors after losing the quorum for good");

  addOfflineOptions(group.command("inspect"))
    .description("print a report on a stopped node, for `recover plan`; changes nothing")
    .action(inspect);

  group
    .command("plan <reports...>")
    .description("say what a recovery would keep and what is in doubt, and write its peers file")
    .option("--gone <names>", "the members that can never run again, comma-separated", listOf(parseName))
    .option("--address <name=host:port>", "a survivor's new address; may be repeated", listOf(parseMove))
    .option("--non-voter <name>", "make this survivor a held learner; may be repeated", listOf(parseName))
    .requiredOption("--out <file>", "where to write the peers file")
    .option("--json", "print JSON")
    .action(plan);

  addRebuildOptions(group.command("apply"))
    .description("rebuild a stopped node from a peers file now, rather than at its next start")
    .option("--name <name>", "the member's name, if the directory is blank", argument(parseName))
    .option("--dry-run", "check the file and the data, and change nothing")
    .action(apply);
}

function listOf<T>(parse: (text: string) => T): (text: string, previous?: T[]) => T[] {
  return (text, previous = []) => [...previous, ...parseList(text).map((item) => argument(parse)(item))];
}

function parseMove(text: string): [string, string] {
  const [name = "", address, extra] = text.split("=");
  if (address === undefined || extra !== undefined) throw new InvalidInput("Write NAME=HOST:PORT.");
  return [parseName(name), parseAddress(address)];
}

/** The report is JSON with or without `--json`, so that it can always be redirected to a file. */
async function inspect(flags: OfflineFlags): Promise<void> {
  const [{ inspectNode }, { formatReport }] = await Promise.all([
    import("@quorate/node"),
    import("../recovery/report.ts"),
  ]);
  const report = await inspectNode(directoryOf(flags));
  print(...formatReport(report).split("\n"));
  if (flags.json) return;
  const { name, standing, lastIndex, lastTerm, commitIndex } = report;
  progress(
    `${name} (${standing}): its log ends at ${lastIndex} in term ${lastTerm}, and is committed to ${commitIndex}`,
  );
}

async function plan(paths: string[], flags: PlanFlags): Promise<void> {
  const [{ readTextFile, replaceFile }, { parseReport }] = await Promise.all([
    import("@quorate/runtime/files"),
    import("../recovery/report.ts"),
  ]);
  const { gone = [], nonVoter: nonVoters = [], address = [], out } = flags;
  const addresses = new Map(address);
  if (addresses.size < address.length) throw new UsageError("--address names a member twice");
  if (paths.includes(out)) throw new UsageError(`--out would overwrite the report ${out}`);
  const reports = paths.map((path) => parseReport(readTextFile(path), path));
  const planned = planRecovery(reports, { gone, addresses, nonVoters });
  const peers = peersJson(planned.peers);
  replaceFile(out, `${JSON.stringify(peers, undefined, 2)}\n`, 0o644);
  printResult(flags, { ...planned, peers, furthest: planned.furthest.name, gone }, describePlan(planned, gone, out));
}

function describePlan(planned: RecoveryPlan, gone: readonly string[], out: string): string[] {
  const { name, lastIndex, lastTerm } = planned.furthest;
  return [
    ...peersTable(planned.peers),
    "",
    `Furthest: ${name}, at index ${lastIndex} of term ${lastTerm}. Every survivor continues from its state.`,
    planned.mayLoseAcknowledged
      ? "May be lost: acknowledged changes that only the gone members held. So every key gets a new epoch."
      : "Nothing acknowledged is lost: the survivors overlap every quorum.",
    `Entries in doubt: ${planned.entriesInDoubt}. They take effect, though they may never have been acknowledged.`,
    ...(gone.length > 0 ? [`Must never run again with their data: ${gone.join(", ")}.`] : []),
    ...planned.warnings.map((warning) => `Warning: ${warning}.`),
    "",
    `Wrote ${out}. On each survivor, run: quorate recover apply --data-dir DIR --peers ${out}`,
  ];
}

async function apply(flags: RebuildFlags & { name?: string; dryRun?: boolean }): Promise<void> {
  const { applyPeers } = await import("@quorate/node");
  const { name, peers, survey, copy = "" } = await applyPeers({ ...flags, ...directoryOf(flags) });
  const { last, uncommitted, state, unusableSnapshots } = survey;
  const dryRun = flags.dryRun ?? false;
  const held = { lastIndex: last.index, lastTerm: last.term, keys: state.keys.size, unusableSnapshots };
  printResult(flags, { name, dryRun, peers: peersJson(peers), ...held, entriesPastCommit: uncommitted, copy }, [
    ...peersTable(peers),
    "",
    `${name} reaches index ${last.index} of term ${last.term}. Keys: ${state.keys.size}.`,
    `Entries replayed past the commit index: ${uncommitted}.`,
    "Acknowledged changes that no listed node holds are lost, and changes never acknowledged may appear.",
    ...(copy ? [`The database as it was: ${copy}`] : []),
    dryRun
      ? "Dry run: nothing changed."
      : `Rebuilt. Start ${name}: it waits until every listed node has the same file.`,
  ]);
}
