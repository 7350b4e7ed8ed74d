import { administer } from "./administrators.ts";
import { command } from "./commands.ts";
import type { Load } from "./load.ts";

/** An operator who revokes leases and permits: one holder's or everyone's, and in their time or at once. */
export function addRevoker(load: Load, actor: string): void {
  const { random } = load.world;
  load.repeat(1200, async () => {
    const lease = random.pick(load.referee.ledger.model.leases.all);
    if (!lease) return;
    const request = { lease: lease.name, epoch: random.pick([0n, lease.epoch]), now: random.chance(0.25) };
    await administer(load, actor, command("revoke-lease", request));
  });
}
