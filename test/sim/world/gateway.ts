import type { Authority } from "@quorate/authority/logic";
import type { Build } from "../builds/build.ts";
import { Process } from "./scheduler.ts";
import type { World } from "./world.ts";

/** A machine that runs an authority. */
export class Gateway {
  readonly place: string;
  readonly process: Process;
  build: Build;
  authority: Authority;
  readonly #world: World;

  constructor(world: World, place: string) {
    this.#world = world;
    this.place = place;
    this.process = new Process(world.scheduler, world.skew());
    this.build = world.options.build;
    this.authority = this.#start();
  }

  /** The authority that stops answers its open calls, as it does on SIGTERM. */
  install(build: Build): void {
    this.#world.note(this.place, `restarts on the ${build.name} build`);
    this.authority.close();
    this.build = build;
    this.authority = this.#start();
  }

  #start(): Authority {
    const { hosts, network } = this.#world;
    const { place, process, build } = this;
    let stopped = false;
    const authority = build.createAuthority(
      hosts.map((host) => host.address),
      {
        ...this.#world.portsFor(place, process),
        open: (address, events) =>
          stopped ? { send() {}, close() {} } : network.openControl({ place, process, build }, address, events),
      },
    );
    const close = () => {
      stopped = true;
      authority.close();
    };
    return { ...authority, close };
  }
}
