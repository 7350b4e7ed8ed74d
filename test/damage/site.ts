import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { create } from "@bufbuild/protobuf";
import { CommandSchema, ListKeysRequestSchema, type Ownership } from "@quorate/api/v1/ownership";
import { defaultNodeSettings } from "@quorate/node/logic";
import { openInlineDisk } from "@quorate/storage/testing/inline-disk";
import { command } from "../sim/load/commands.ts";
import type { Host } from "../sim/world/host.ts";
import { createWorld, type World } from "../sim/world/world.ts";

/** Three nodes on the simulator's time and network, each with a real SQLite directory. */
export class Site {
  readonly world: World;
  readonly dir: string;
  /** Why each node stopped by itself. */
  readonly failures = new Map<string, Error>();
  readonly #disks = new Map<Host, { close(): void }>();

  constructor(seed: number, dir: string, snapshotLogBytes: number) {
    this.world = createWorld(seed, { settings: { ...defaultNodeSettings, snapshotLogBytes, snapshotChunkRows: 20 } });
    this.dir = dir;
    for (const host of this.world.hosts) {
      host.drive = {
        open: (perform) => {
          const disk = openInlineDisk(join(dir, host.name), perform);
          this.#disks.set(host, disk);
          return disk;
        },
        failed: (error) => {
          this.failures.set(host.name, error);
          this.stop(host);
        },
      };
    }
  }

  /** SQLite closes its files, which moves the write-ahead log into the database. */
  stop(host: Host): void {
    host.crash();
    this.#disks.get(host)?.close();
  }

  /** Leaves the files as they are now. */
  kill(host: Host): void {
    const [own, aside] = [join(this.dir, host.name), join(this.dir, "aside")];
    cpSync(own, aside, { recursive: true });
    this.stop(host);
    rmSync(own, { recursive: true });
    cpSync(aside, own, { recursive: true });
    rmSync(aside, { recursive: true });
  }

  async change(kind, fields = {}): Promise<string | undefined> {
    return (await this.#call(10_000, (authority, caller) => authority.change(command(kind, fields), caller))).refusal
      ?.message;
  }

  /** Undefined unless it was acknowledged. */
  async assign(key: string, timeoutMs = 10_000): Promise<Ownership | undefined> {
    const assign = create(CommandSchema, { kind: { case: "assign", value: { key, home: "n1" } } });
    return (await this.#call(timeoutMs, (authority, caller) => authority.write(assign, caller))).value?.ownership;
  }

  async keys(): Promise<Ownership[]> {
    const request = create(ListKeysRequestSchema);
    return (
      (await this.#call(10_000, (authority, caller) => authority.listKeys(request, caller))).value?.ownerships ?? []
    );
  }

  async run(script: () => Promise<void>): Promise<void> {
    try {
      await this.world.scheduler.run(script);
    } finally {
      for (const host of this.world.hosts) this.stop(host);
    }
  }

  #call(timeoutMs: number, send) {
    const [gateway] = this.world.gateways;
    return send(gateway.authority, this.world.caller(gateway, "admin", timeoutMs));
  }
}
