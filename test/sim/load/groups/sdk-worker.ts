import { runGroup } from "@quorate/client/group";
import type { Load } from "../load.ts";
import { groupName } from "../names.ts";
import type { Participant } from "./work.ts";

const planned = new Error("the handler failed");

/** The SDK's group logic, as shipped. Now and then a handler throws. */
export function sdkWorker(load: Load): Participant {
  const { world } = load;
  return (client, terms, handle) => {
    const onError = (error: unknown, { partition }: { partition: number | undefined }) => {
      world.note(client.name, String(error));
      if (partition === undefined) world.reached("an SDK's worker had to join again");
      else if (error === planned) world.reached("a handler threw");
    };
    const options = { ...terms, grace: world.random.pick([0, 0, 200]), onError };
    return runGroup({ clock: client.process.clock, calls: client.calls }, groupName, options, async (held) => {
      if (load.running && world.random.chance(0.1)) throw planned;
      await handle({ ...held, believes: () => held.remaining() > 0 || (!held.signal.aborted && !client.frozen) });
    });
  };
}
