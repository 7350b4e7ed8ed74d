import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { CommandSchema } from "@quorate/api/v1/ownership";
import { limits } from "@quorate/state";
import type { Load } from "./load.ts";

const smallLimit = 200;

/** Makes two shares small enough to fill, in every state that is made until the function returned is called. */
export function shrinkShares(): () => void {
  const { presences, waiters } = limits;
  Object.assign(limits, { presences: smallLimit, waiters: smallLimit });
  return () => void Object.assign(limits, { presences, waiters });
}

/** Asks for all the presences and all the places in line that there are, and never gives one back. */
export function addGreedyActor(load: Load, actor: string): void {
  const flood = (kindOf: (number: bigint) => object) => {
    const commands = Array.from({ length: smallLimit }, (_, at) =>
      create(CommandSchema, { kind: kindOf(BigInt(at + 1)) }),
    );
    return load.call(actor, (authority, caller) => authority.writeBatch({ commands }, caller));
  };
  load.repeat(2000, async () => {
    const { value } = await flood(() => ({
      case: "openPresence",
      value: { holder: actor, ttl: durationFromMs(1500) },
    }));
    const presence = value?.[0].news?.presence;
    if (presence) await flood((claim) => ({ case: "claim", value: { presence, claim, name: "hoard", wait: true } }));
  });
}
