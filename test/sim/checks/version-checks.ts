import type { Change } from "@quorate/api/storage/v1/log";
import type { Envelope } from "@quorate/node/logic";
import type { Entry } from "@quorate/raft";
import { payloadOf } from "@quorate/state";
import type { Transaction } from "@quorate/storage/disk";
import type { Build } from "../builds/build.ts";
import { currentBuild } from "../builds/current.ts";
import { releasedBuild } from "../builds/released.ts";
import type { Host, Running } from "../world/host.ts";
import type { World } from "../world/world.ts";
import type { SentCommands } from "./sent.ts";
import { unknownInBatch, unknownInChunk, unknownInEntry, unknownTo } from "./unknown-fields.ts";
import { must } from "./violation.ts";

const sentNothingNew = "an old build is sent nothing of version 2";

/** The change in an entry that finishes an upgrade. */
export function upgradeIn(entry: Entry | undefined): Change | undefined {
  const kind = entry?.configuration && payloadOf(entry).kind;
  return kind?.case === "change" && kind.value.command === "upgrade" ? kind.value : undefined;
}

/** What may be appended, stored and sent at each cluster version. The released build's schemas define version 1. */
export class VersionChecks {
  /** Told when a leader appends the entry that finishes an upgrade. */
  onFinishing: ((leader: Host) => void) | undefined;
  readonly #world: World;
  readonly #runs: { name: string; address: string; running: Running }[] = [];
  readonly #commands: SentCommands;

  constructor(world: World, commands: SentCommands) {
    this.#commands = commands;
    this.#world = world;
    world.onStart.push(({ name, address }, running) => this.#runs.push({ name, address, running }));
  }

  /** An entry is new in its leader's log, where `governing` is the configuration before it. */
  appended(leader: Host, entry: Entry, governing: Entry | undefined): void {
    const { build, node } = leader.running as Required<Running>;
    const about = (what?: string) => () => `${leader.name} at ${entry.index}: ${what}`;
    const inBatch = unknownInBatch(build, payloadOf(entry));
    if (inBatch && build !== currentBuild) this.#world.reached("an old leader appended unknown fields");
    else must(!inBatch, "a new leader appends nothing unknown for a caller", about(inBatch));

    const upgrade = upgradeIn(entry);
    if (upgrade) this.#finishing(leader, upgrade);
    else if (
      build === currentBuild &&
      node.replica.state.roster.clusterVersion < 2 &&
      governing &&
      !carriesVersion2(governing)
    ) {
      const unknown = unknownInEntry(releasedBuild(), entry.data) ?? unknownInBatch(releasedBuild(), payloadOf(entry));
      must(!unknown, "a version 1 log holds only what the released build understands", about(unknown));
    }
  }

  /** The released build may be started on any disk of format 1. */
  stored({ name, platter, running }: Host, { identity, addSnapshot, entries = [] }: Transaction): void {
    if (platter.format > 1 || running?.build !== currentBuild || this.#world.options.build === currentBuild) return;
    const released = releasedBuild();
    // The released build has no use for what tells a founder whether writes were lost, and ignores it.
    const recovery = identity?.recovery && { ...identity.recovery, formerDisk: "", voterSets: [], outdone: false };
    const messages = [identity ? { ...identity, recovery } : [], addSnapshot ?? []].flat();
    const unknown = [
      ...messages.map((message) => unknownTo(released, message.$typeName, currentBuild.encode(message))),
      ...entries.map(({ data }) => unknownInEntry(released, data)),
      ...(platter.chunks.get(addSnapshot?.id ?? "") ?? []).map((chunk) => unknownInChunk(released, chunk)),
    ].find(Boolean);
    must(!unknown, "a disk of format 1 holds only what the released build understands", () => `${name}: ${unknown}`);
  }

  sent({ name, running }: Host, { body }: Envelope, to: Build | undefined): void {
    if (!to || to === currentBuild || running?.build !== currentBuild) return;
    const entries = body.case === "raft" && body.value.kind === "append" ? body.value.entries : [];
    const unknown = entries.map(({ data }) => unknownInEntry(to, data)).find(Boolean);
    must(!unknown, sentNothingNew, () => `${name} sent ${unknown}`);
    if (body.case === "chunk")
      must((body.value.snapshot?.format ?? 1) === 1, sentNothingNew, () => `${name} sent a chunk`);
    if ((running.node?.replica.state.roster.clusterVersion ?? 0) < 2) return;
    must(body.case !== "raft", sentNothingNew, () => `${name} let it take part`);
    this.#world.reached("an old node met a finished cluster");
  }

  sentToAuthority({ name, replica }: Host, to: Build): void {
    const version = replica?.state.roster.clusterVersion ?? 1;
    must(version <= to.version, sentNothingNew, () => `${name} served an authority`);
  }

  #finishing(leader: Host, change: Change): void {
    const sentAt = this.#commands.behind(change)?.at ?? this.#world.now;
    for (const member of change.roster?.members ?? []) {
      const could = this.#runs.some(
        ({ name, address, running: { build, endedAt = sentAt } }) =>
          name === member.name && address === member.address && build === currentBuild && endedAt >= sentAt,
      );
      must(could, "an upgrade is appended only if every member ran the new build", () => member.name);
    }
    this.onFinishing?.(leader);
  }
}

function carriesVersion2(entry: Entry): boolean {
  const { kind } = payloadOf(entry);
  return kind.case === "change" && (kind.value.roster?.clusterVersion ?? 0) >= 2;
}
