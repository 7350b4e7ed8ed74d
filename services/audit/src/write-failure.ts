import type { World } from "@quorate/runtime/ports";

/** Every writer tries again sooner than this, so a failure that is not repeated is over. */
const lastsMs = 2000;

/** Why the sink's writes fail, while they do. It is held in memory, since the disk may be what is wrong. */
export class WriteFailure {
  readonly #ports: Pick<World, "clock" | "log">;
  #last = { cause: "", until: 0 };

  constructor(ports: Pick<World, "clock" | "log">) {
    this.#ports = ports;
  }

  /** Empty if they do not fail. */
  get cause(): string {
    return this.#ports.clock.now() < this.#last.until ? this.#last.cause : "";
  }

  note({ message: cause }: Error): void {
    if (cause !== this.cause) this.#ports.log.error({ cause }, "cannot store records");
    this.#last = { cause, until: this.#ports.clock.now() + lastsMs };
  }
}
