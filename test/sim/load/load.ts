import type { Caller, Refusable } from "@quorate/authority/logic";
import type { Build } from "../builds/build.ts";
import type { Referee } from "../checks/referee.ts";
import type { Gateway } from "../world/gateway.ts";
import type { World } from "../world/world.ts";

/** The clients of a run, and whether they should go on. */
export class Load {
  readonly world: World;
  readonly referee: Referee;
  running = true;
  /** How many calls have no answer yet. */
  outstanding = 0;

  constructor(world: World, referee: Referee) {
    this.world = world;
    this.referee = referee;
  }

  /** Repeats an action, with pauses of about this length, until the load stops. */
  repeat(pauseMs: number, action: () => Promise<unknown>): void {
    const { world } = this;
    const loop = async () => {
      for (;;) {
        await world.sleep(pauseMs * world.random.scale(0.1, 3));
        if (!this.running) return;
        await action();
      }
    };
    world.spawn(loop());
  }

  /** One call at either authority. `checkable` is false if a recovery, which may lose anything, came between. */
  async call<Value>(
    actor: string,
    send: (authority: Gateway["authority"], caller: Caller) => Promise<Refusable<Value>>,
    { timeoutMs = this.world.random.scale(100, 4000), traceparent = this.world.traceparent() } = {},
  ): Promise<Refusable<Value> & { checkable: boolean; build: Build }> {
    const { world, referee } = this;
    const { ledger, recovering } = referee;
    const gateway = world.random.pick(world.gateways);
    this.outstanding++;
    await new Promise<void>((resolve) => gateway.process.clock.soon(resolve));
    const { build } = gateway;
    const answer = await send(gateway.authority, world.caller(gateway, actor, timeoutMs, traceparent));
    this.outstanding--;
    return { ...answer, build, checkable: !recovering && !referee.recovering && ledger === referee.ledger };
  }
}
