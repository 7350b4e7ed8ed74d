import { hasOwnTime } from "../model/leases.ts";
import type { World } from "../world/world.ts";
import type { Referee } from "./referee.ts";
import { must } from "./violation.ts";

export const endsInTime = "no lease or place outlives a dead holder past its bound";

const sampleMs = 20;
/** For the leader's timer, and to commit the expiry. */
const slackMs = 250;
const perLeaderMs = 500;

/**
 * Holds every lease and presence to its bound, counted from its last renewal while some leader takes commands.
 * It suits only a cluster in which such a leader can also commit.
 */
export async function watchLeaseBound(world: World, referee: Referee): Promise<void> {
  let ages = new Map<string, { ledMs: number; terms: number }>();
  for (;;) {
    await world.sleep(sampleMs);
    const raft = world.leader?.replica?.raft;
    if (!raft?.established || !raft.mayPropose) continue;
    const { leases, presences } = referee.ledger.model;
    const timed = [...leases.all.filter(hasOwnTime), ...presences.open.values()];
    const before = ages;
    ages = new Map();
    for (const each of timed) {
      const subject = `${"id" in each ? `presence ${each.id}` : `lease ${each.name} at epoch ${each.epoch}`}, renewed at ${each.stamp},`;
      const { ledMs, terms } = before.get(subject) ?? { ledMs: 0, terms: referee.terms };
      const changes = referee.terms - terms;
      const boundMs = each.ttlMs / (1 - world.options.drift) + slackMs + changes * perLeaderMs;
      must(ledMs <= boundMs, endsInTime, () => `${subject} has lasted ${ledMs} ms and ${changes} changes of leader`);
      if (changes > 0 && ledMs > 0.9 * each.ttlMs) world.reached("a lease's time ran out over several leaders");
      ages.set(subject, { ledMs: ledMs + sampleMs, terms });
    }
  }
}
