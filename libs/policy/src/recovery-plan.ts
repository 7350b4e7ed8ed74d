import { create } from "@bufbuild/protobuf";
import { type Peer, PeerSchema } from "@quorate/api/storage/v1/identity";
import { limits } from "@quorate/state";
import { parseAddress, sameAddress } from "./address.ts";
import { furthestFirst, type Reach } from "./furthest.ts";
import { InvalidInput } from "./input.ts";

/** What `quorate recover inspect` says of one stopped node. */
export interface RecoveryReport {
  readonly name: string;
  /** Empty if it has lost data, and has yet to take a new ID. */
  readonly disk: string;
  /** `recovering` is a node that was rebuilt from a peers file and still waits for the others. */
  readonly standing: "member" | "blank" | "removed" | "superseded" | "recovering";
  /** Its state was found to differ from the majority's. Absent otherwise. */
  readonly diverged?: boolean | undefined;
  /** How many tokens the cluster keeps. Absent if none. */
  readonly tokens?: number | undefined;
  readonly clusterId: string;
  /** In decimal, because it can be too large for a JSON number. */
  readonly generation: string;
  readonly lastTerm: number;
  readonly lastIndex: number;
  readonly commitIndex: number;
  /** Every set of voters that may have governed from the commit index on. */
  readonly voterSets: readonly (readonly string[])[];
  /** The roster after the whole log, committed or not. */
  readonly members: readonly { name: string; address: string; disk: string; voter: boolean; keys: number }[];
}

/** What the operator has decided. Names and addresses are already parsed. */
export interface RecoveryChoices {
  readonly gone: readonly string[];
  readonly addresses: ReadonlyMap<string, string>;
  readonly nonVoters: readonly string[];
}

export interface RecoveryPlan {
  /** The peers file, furthest survivor first. */
  readonly peers: readonly Peer[];
  /** Everyone continues from its state. */
  readonly furthest: RecoveryReport;
  /** How many of its entries no survivor knows to have committed. They take effect anyway. */
  readonly entriesInDoubt: number;
  /** False if the survivors overlap every quorum, so that each acknowledged change is in their logs. */
  readonly mayLoseAcknowledged: boolean;
  readonly warnings: readonly string[];
}

/** Turns the survivors' reports into a peers file. Throws `InvalidInput` unless every member is accounted for. */
export function planRecovery(reports: readonly RecoveryReport[], choices: RecoveryChoices): RecoveryPlan {
  const survivors = reports.toSorted((a, b) => furthestFirst(reachOf(a), reachOf(b)) || (a.name < b.name ? -1 : 1));
  const furthest = survivors[0];
  if (!furthest || furthest.standing === "blank") {
    throw new InvalidInput("every report is of a blank node: there is no state to recover; restore a backup instead");
  }
  checkReports(survivors, furthest);
  checkChoices(survivors, furthest, choices);
  const peers = toPeers(survivors, furthest, choices);

  const witnesses = survivors.filter((report) => keptItsDisk(report, furthest));
  // A log that ends in the same term is a prefix of the furthest one, so its commit index holds there too.
  const prefixes = survivors.filter((each) => sameHistory(each, furthest) && each.lastTerm === furthest.lastTerm);
  const committed = Math.max(...prefixes.map(({ commitIndex }) => commitIndex));
  const alive = (voters: readonly string[]): number => witnesses.filter(({ name }) => voters.includes(name)).length;
  const everySet = (holds: (voters: readonly string[]) => boolean): boolean =>
    furthest.voterSets.length > 0 && furthest.voterSets.every(holds);

  const warnings = survivors.flatMap((report) => warnAbout(report, furthest, choices));
  if (everySet((voters) => 2 * alive(voters) > voters.length)) {
    warnings.unshift(
      "the survivors are still a quorum: unless their addresses changed, start them as they are, " +
        "and use `quorate member replace` for the rest",
    );
  }
  for (const { name, keys } of furthest.members) {
    if (keys === 0 || !choices.gone.includes(name)) continue;
    warnings.push(
      `${name} is home to ${keys} ${keys === 1 ? "key" : "keys"}, so it stays as a held learner ` +
        `until \`quorate member remove ${name} --keys-to NAME\``,
    );
  }
  const mayLoseAcknowledged = !everySet((voters) => 2 * alive(voters) >= voters.length);
  if (mayLoseAcknowledged && furthest.tokens) {
    warnings.push("a token whose revocation is lost works again: check `quorate token list` afterwards");
  }
  return {
    peers,
    furthest,
    entriesInDoubt: Math.max(0, furthest.lastIndex - committed),
    mayLoseAcknowledged,
    warnings,
  };
}

function reachOf({ standing, generation, diverged = false, lastTerm, lastIndex }: RecoveryReport): Reach {
  return { blank: standing === "blank", generation: BigInt(generation), diverged, lastTerm, lastIndex };
}

function sameHistory(report: RecoveryReport, furthest: RecoveryReport): boolean {
  return report.standing !== "blank" && report.generation === furthest.generation;
}

/** Only then does it still hold everything that it acknowledged. */
function keptItsDisk(report: RecoveryReport, furthest: RecoveryReport): boolean {
  const seated = furthest.members.some(({ name, disk }) => name === report.name && disk === report.disk);
  return seated && report.disk !== "" && sameHistory(report, furthest);
}

function checkReports(survivors: readonly RecoveryReport[], furthest: RecoveryReport): void {
  const seen = new Set<string>();
  for (const { name, standing, clusterId } of survivors) {
    if (seen.has(name)) throw new InvalidInput(`two reports are of ${name}: give one for each survivor`);
    seen.add(name);
    if (standing !== "blank" && clusterId !== furthest.clusterId) {
      throw new InvalidInput(`${name} and ${furthest.name} belong to different clusters: leave out one's report`);
    }
  }
}

function checkChoices(survivors: readonly RecoveryReport[], furthest: RecoveryReport, choices: RecoveryChoices): void {
  const reported = new Set(survivors.map(({ name }) => name));
  // A member with no address was left out by an earlier recovery, and has been declared gone already.
  const members = furthest.members.filter(({ address }) => address !== "").map(({ name }) => name);
  const known = survivors.flatMap((report) => [...report.members.map(({ name }) => name), ...report.voterSets.flat()]);
  for (const name of choices.gone) {
    if (reported.has(name)) throw new InvalidInput(`${name} is named as gone, but has a report: drop one or the other`);
    if (!known.includes(name)) {
      throw new InvalidInput(`${name} is named as gone, but is no member: the members are ${members.join(", ")}`);
    }
  }
  for (const name of [...choices.addresses.keys(), ...choices.nonVoters]) {
    if (!reported.has(name)) {
      throw new InvalidInput(`${name} has no report: list survivors only, and add new members after the recovery`);
    }
  }
  const missing = [...new Set([...members, ...furthest.voterSets.flat()])].filter(
    (name) => !reported.has(name) && !choices.gone.includes(name),
  );
  if (missing.length > 0) {
    throw new InvalidInput(
      `no report for ${missing.join(", ")}: add the report of each that survives, make sure that the rest ` +
        `can never run again, and name them: --gone ${[...choices.gone, ...missing].join(",")}`,
    );
  }
}

function toPeers(survivors: readonly RecoveryReport[], furthest: RecoveryReport, choices: RecoveryChoices): Peer[] {
  const peers: Peer[] = [];
  for (const report of survivors) {
    const { name } = report;
    const recorded = [...furthest.members, ...report.members].find((member) => member.name === name && member.address);
    const address = choices.addresses.get(name) ?? (recorded && parseAddress(recorded.address));
    if (!address) throw new InvalidInput(`no address is known for ${name}: give --address ${name}=HOST:PORT`);
    const twin = peers.find((peer) => sameAddress(peer.address, address));
    if (twin) throw new InvalidInput(`${twin.name} and ${name} would both be at ${address}`);
    peers.push(create(PeerSchema, { name, address, nonVoter: choices.nonVoters.includes(name) }));
  }
  const voters = peers.filter((peer) => !peer.nonVoter).length;
  if (voters === 0) throw new InvalidInput("every survivor is a --non-voter: at least one must vote");
  if (voters > limits.voters) {
    throw new InvalidInput(`${voters} survivors would vote, and the limit is ${limits.voters}: use --non-voter`);
  }
  return peers;
}

function warnAbout(report: RecoveryReport, furthest: RecoveryReport, { nonVoters }: RecoveryChoices): string[] {
  const { name, standing, lastIndex, lastTerm } = report;
  const member = furthest.members.find((each) => each.name === name);
  const conflicts = sameHistory(report, furthest) && lastTerm < furthest.lastTerm && lastIndex >= furthest.lastIndex;
  return [
    standing === "superseded" && `${name} has seen a newer generation: make sure that no node of that one still runs`,
    report.diverged === true &&
      `${name}'s state was found to differ from the majority's, so any other survivor's is preferred`,
    !member && `${name} is not in ${furthest.name}'s roster, and becomes a member`,
    member?.voter === false && !nonVoters.includes(name) && `${name} was a learner, and will vote unless --non-voter`,
    conflicts && `the end of ${name}'s log conflicts with ${furthest.name}'s and is dropped`,
  ].filter((warning) => warning !== false);
}
