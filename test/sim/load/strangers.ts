import { create, type Message, toBinary } from "@bufbuild/protobuf";
import { WireType } from "@bufbuild/protobuf/wire";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { CallSchema } from "@quorate/api/internal/v1/control";
import { BatchSchema } from "@quorate/api/storage/v1/log";
import { type Command, CommandSchema, SessionSchema } from "@quorate/api/v1/ownership";
import { perform } from "./calls.ts";
import type { Load } from "./load.ts";

/** An empty message, under a number that no schema will reach. */
const unknownField = { no: 1000, wireType: WireType.LengthDelimited, data: Uint8Array.of(0) };

/** A client from some later version, whose batches hold commands and fields that no build knows. */
export function addStranger(load: Load, actor: string, pauseMs: number): void {
  const { world, referee } = load;
  const { random } = world;
  const id = random.id();
  let sequence = 0n;
  const extend = <Shape extends Message>(message: Shape, chance = 0.4): Shape =>
    random.chance(chance) ? { ...message, $unknown: [unknownField] } : message;
  const choose = (): Command => {
    if (random.chance(0.3)) return extend(create(CommandSchema), 1);
    const home = random.pick(referee.ledger.state.roster.members)?.name;
    const { kind } = create(CommandSchema, {
      kind: random.chance(0.5)
        ? { case: random.pick(["assign", "transfer"] as const), value: { key: "strange", home } }
        : { case: "acquire", value: { name: "strange", holder: actor, ttl: extend(durationFromMs(1000), 0.7) } },
    });
    return extend(
      create(CommandSchema, { kind: { ...kind, value: extend(kind.value as Message) } as Command["kind"] }),
    );
  };
  load.repeat(pauseMs, async () => {
    const session = extend(create(SessionSchema, { id, sequence: ++sequence, floor: sequence }));
    const commands = Array.from({ length: random.integer(1, 3) }, choose);
    if (random.chance(0.7))
      return perform(load, actor, true, (authority, caller) => authority.writeBatch({ session, commands }, caller));
    // Today's authority drops what it does not know, but a later one would pass it to the leader.
    const value = toBinary(BatchSchema, extend(create(BatchSchema, { origin: { actor }, session, commands })));
    const call = create(CallSchema, {
      timeoutMs: 500,
      traceparent: world.traceparent(),
      kind: { case: "write", value },
    });
    const running = world.leader?.running;
    running?.process.clock.soon(() => running.node?.call(call));
  });
}
