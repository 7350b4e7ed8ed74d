import type { StoredPartition } from "@quorate/api/storage/v1/snapshot";
import { must, show } from "../checks/violation.ts";
import { checkAssignment } from "./assignment-rules.ts";
import { textOf } from "./describe.ts";
import type { GroupModel, Part, Team } from "./groups.ts";
import type { Sequence } from "./sequence.ts";

/** The product's partitions of a group. */
export type Observe = (group: string) => readonly StoredPartition[] | undefined;

const followed = "partitions follow the sequential model";

/**
 * The end of an entry. The product may choose the assignees, and the order in which it draws numbers, so the model takes
 * those from it and holds them to their rules. Everything else about each partition is predicted.
 */
export function handOver(sequence: Sequence, groups: GroupModel, paused: boolean, observe: Observe): void {
  const drawn: bigint[] = [];
  for (const team of groups.all.values()) {
    const seen = observe(team.name) ?? [];
    must(seen.length === team.parts.length, followed, () => `${team.name} has ${seen.length}`);
    const takers = team.workers.filter(({ draining, replaced }) => !draining && !replaced);
    checkAssignment(
      team.parts.map(({ assignee }) => assignee),
      seen.map(({ assignee }) => assignee),
      takers.map(({ name }) => name),
    );
    for (const [at, part] of team.parts.entries()) {
      const { assignee, epoch, giveUp } = seen[at];
      const worker = takers.find(({ name }) => name === assignee);
      const { tenure } = part;
      part.assignee = assignee;
      if (tenure && tenure.worker !== worker && !tenure.giveUp) {
        must(giveUp, "a partition is given up before it is given again", () => `${part.name}: ${show(seen[at])}`);
        // The clock is in whole milliseconds, so the time has surely passed only once it reads one more.
        tenure.giveUp = { version: giveUp, dueMs: sequence.clockMs + tenure.worker.handoverMs + 1 };
        drawn.push(giveUp);
      } else if (!tenure && worker && paused) {
        sequence.reached("a partition waited out the pause after a recovery");
      } else if (!tenure && worker) {
        part.tenure = { worker, epoch, sequence: 0n };
        groups.checkpoints.set(epoch, [part.checkpoint]);
        drawn.push(epoch);
      }
      compare(part, seen[at]);
      if (part.tenure && !tenure) groups.onChange?.(part.name, epoch);
    }
    noteAll(sequence, team);
  }
  for (const number of drawn.sort((a, b) => Number(a - b))) {
    must(number > sequence.epoch, "epochs never repeat or fall", () => `a group drew ${number}`);
    sequence.epoch = number;
  }
}

function compare({ name, tenure, checkpoint }: Part, seen: StoredPartition): void {
  const same =
    seen.owner === (tenure?.worker.id ?? 0n) &&
    seen.epoch === (tenure?.epoch ?? 0n) &&
    seen.giveUp === (tenure?.giveUp?.version ?? 0n);
  must(same, followed, () => `${name} is ${show(seen)}, not ${show(tenure)}`);
  const saved = seen.saved ? textOf(seen.checkpoint) : undefined;
  must(saved === checkpoint, "a partition has the last checkpoint that its owner saved", () => `${name}: ${saved}`);
}

function noteAll(sequence: Sequence, { name, parts, workers }: Team): void {
  const owned = parts.filter(({ tenure }) => tenure).length;
  sequence.note(`group ${name}`, `${owned} of ${parts.length} with ${workers.length}`);
  for (const { name, tenure, checkpoint } of parts) {
    const owner = `${tenure?.worker.name ?? ""}@${tenure?.epoch ?? 0}`;
    sequence.note(`partition ${name}`, `${owner}, give up ${tenure?.giveUp?.version ?? 0}, from ${checkpoint}`);
  }
}
