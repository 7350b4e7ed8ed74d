import type { Identity, Peer } from "@quorate/api/storage/v1/identity";
import type { RecoveryReport } from "@quorate/policy";
import { readTextFile } from "@quorate/runtime";
import { votersOf } from "@quorate/state";
import {
  defaultNodeSettings,
  lifecycleOf,
  type Rebuilt,
  readPeers,
  rebuild,
  type Survey,
  survey,
} from "../logic/index.ts";
import { checkNoOtherPeers, type Directory, noNode, notePeers, withDisk } from "./directory.ts";

export interface ApplyOptions extends Directory {
  /** The path of a peers file. */
  readonly peers: string;
  /** Needed only if the directory is blank. */
  readonly name?: string | undefined;
  readonly minEpoch?: bigint | undefined;
  readonly dryRun?: boolean | undefined;
}

export function inspectNode(directory: Directory): Promise<RecoveryReport> {
  return withDisk(directory, async ({ disk, log }) => {
    const surveyed = await survey(disk, log);
    const { identity, state, last, uncommitted } = surveyed;
    if (!identity) throw noNode(directory.dataDir, "give the --data-dir that the node runs with");
    return {
      name: identity.name,
      disk: surveyed.stored.lostData ? "" : identity.disk,
      standing: state.roster.members.length === 0 ? "blank" : standingOf(identity),
      ...(identity.divergedAt > 0n && { diverged: true }),
      ...(state.tokens.size > 0 && { tokens: state.tokens.size }),
      clusterId: identity.clusterId,
      generation: String(identity.generation),
      lastTerm: last.term,
      lastIndex: last.index,
      commitIndex: last.index - uncommitted,
      voterSets: namesOfVoterSets(surveyed),
      members: state.roster.members.map(({ name, address, disk, voter }) => {
        return { name, address, disk, voter, keys: state.keysByHome.get(name) ?? 0 };
      }),
    };
  });
}

/** Does now what the node would do at its next start with this file as raft/peers.json. */
export function applyPeers(options: ApplyOptions): Promise<Rebuilt & { name: string; peers: Peer[] }> {
  const { dataDir, minEpoch, dryRun = false } = options;
  const text = readTextFile(options.peers);
  return withDisk(options, async (ports) => {
    const name = options.name ?? (await ports.disk.load()).identity?.name;
    if (name === undefined)
      throw noNode(dataDir, "check --data-dir, or give --name if this is meant to be a blank node");
    const peers = readPeers(text, options.peers, name);
    await checkNoOtherPeers(dataDir, peers);
    const rebuilt = await rebuild(ports, { ...defaultNodeSettings, name, peers, minEpoch, dryRun });
    if (!dryRun) await notePeers(dataDir, text);
    return { ...rebuilt, name, peers };
  });
}

function standingOf(identity: Identity): RecoveryReport["standing"] {
  const { kind } = lifecycleOf(identity);
  if (kind === "recovering" || kind === "superseded") return kind;
  return kind === "retired" ? "removed" : "member";
}

function namesOfVoterSets({ committedRoster, voterSets }: Survey): string[][] {
  const sets = [votersOf(committedRoster), ...voterSets.map((seats) => seats.map(({ name }) => name))];
  const distinct = new Set(sets.map((voters) => voters.toSorted().join()));
  return [...distinct].filter((names) => names !== "").map((names) => names.split(","));
}
