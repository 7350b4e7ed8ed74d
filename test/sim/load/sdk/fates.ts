import type { World } from "../../world/world.ts";
import type { SdkClient } from "./client.ts";

export const fates = ["break", "break", "cut", "cut", "freeze", "kill", "kill", "power"] as const;

export async function befall(world: World, client: SdkClient, fate: (typeof fates)[number]): Promise<void> {
  const ms = world.random.scale(200, 3000);
  if (fate === "freeze") return client.freeze(ms);
  if (fate === "break") return client.process.clock.soon(() => client.stream.break());
  if (fate !== "cut") return client.crash(fate === "power");
  world.note(client.name, `is cut off for ${Math.round(ms)} ms`);
  client.stream.cutUntil = world.now + ms;
}
