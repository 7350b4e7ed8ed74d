import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { CommandSchema } from "@quorate/api/v1/ownership";
import type { Load } from "./load.ts";

const ttlMs = 1000;

/** Renews a presence just as it runs out, which the SDK never does by choice, so that renewals race expiries. */
export function addLatecomer(load: Load, actor: string): void {
  const { world } = load;
  const send = async (kind: object) => {
    const command = create(CommandSchema, { kind });
    return (await load.call(actor, (authority, caller) => authority.write(command, caller))).value?.news;
  };
  load.repeat(100, async () => {
    if (load.referee.ledger.model.version === 1) return;
    let news = await send({ case: "openPresence", value: { holder: actor, ttl: durationFromMs(ttlMs) } });
    while (news) {
      await world.sleep(ttlMs + world.random.between(-20, 50));
      if (!load.running) return;
      news = await send({ case: "renewPresence", value: { presence: news.presence } });
    }
  });
}
