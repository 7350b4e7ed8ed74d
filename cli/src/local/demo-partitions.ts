import type { Partition } from "@quorate/api/v1/groups";
import type { Client } from "@quorate/client";
import { eventually } from "./eventually.ts";
import type { Narrator } from "./narrator.ts";
import type { RunningCommand } from "./run-command.ts";

const group = "orders";
const partitions = 6;
const work = "n=$QUORATE_CHECKPOINT; while echo $((n += 1)) >&3; do sleep 0.2; done";

/** The part of the demo in which workers come and go, and partitions follow. */
export async function tourPartitions(narrator: Narrator, { ownership }: Client): Promise<void> {
  const start = (member: string): RunningCommand =>
    narrator.start(`group run ${group} --partitions ${partitions} --member ${member} --ttl 3s`, work);

  /** Waits until just these workers have equal shares, and every partition has a checkpoint. */
  const settle = (...members: string[]): Promise<Partition[]> =>
    eventually(
      async () => {
        const all = (await ownership.getGroup({ group })).partitions;
        const hasShare = (member: string): boolean =>
          all.filter(({ owner, checkpoint }) => owner === member && checkpoint).length === partitions / members.length;
        return members.every(hasShare) && all;
      },
      { what: `${members.join(", ")} to share the partitions` },
    );

  narrator.say(
    `Two workers share ${partitions} partitions. Each partition counts, and saves its count as a checkpoint`,
  );
  narrator.show([`$ work='${work}'`]);
  const [w1, w2] = [start("w1"), start("w2")];
  const first = await settle("w1", "w2");
  await narrator.run(`group show ${group} --partitions`);

  narrator.say("A third worker joins. Only its share moves, and each partition is given up before it is given again");
  const w3 = start("w3");
  const second = await settle("w1", "w2", "w3");
  narrator.show(describeMoves(first, second));

  narrator.say(`Kill w1 (kill -9 ${w1.child.pid}). Its partitions pass on when its 3 s are up, with their checkpoints`);
  w1.child.kill("SIGKILL");
  narrator.show(describeMoves(second, await settle("w2", "w3")));
  await narrator.run(`group show ${group} --partitions`);

  for (const { child } of [w2, w3]) child.kill("SIGTERM");
  await Promise.all([w1, w2, w3]);
}

function describeMoves(before: Partition[], after: Partition[]): string[] {
  return after.flatMap(({ number, owner, epoch }) => {
    const old = before[number];
    if (!old || old.epoch === epoch) return [];
    return `partition ${number} moved from ${old.owner} (epoch ${old.epoch}) to ${owner} (epoch ${epoch})`;
  });
}
