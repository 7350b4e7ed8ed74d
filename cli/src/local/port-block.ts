import { randomInt } from "node:crypto";
import { createServer, type Server } from "node:net";

// Below every system's range for outgoing connections, so a port stays free while its process is down.
const firstPort = 15_000;
const blockSize = 64;
const blocks = 256;

function bind(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.once("error", () => resolve(undefined)).listen(port, "127.0.0.1", () => resolve(server));
  });
}

/** A run of loopback ports. Listening on the first of them is the lock that keeps other blocks away. */
export class PortBlock {
  #taken = 0;

  private constructor(
    private readonly base: number,
    private readonly lock: Server,
  ) {}

  static async reserve(): Promise<PortBlock> {
    for (let attempt = 0; attempt < blocks; attempt++) {
      const base = firstPort + randomInt(blocks) * blockSize;
      const lock = await bind(base);
      if (lock) return new PortBlock(base, lock);
    }
    throw new Error("cannot find free ports on 127.0.0.1");
  }

  /** An address at which nothing listens, and which this block has not given out before. */
  async take(): Promise<string> {
    while (++this.#taken < blockSize) {
      const port = this.base + this.#taken;
      const probe = await bind(port);
      if (!probe) continue;
      await new Promise((resolve) => probe.close(resolve));
      return `127.0.0.1:${port}`;
    }
    throw new Error(`all ${blockSize} ports of the block are taken`);
  }

  release(): void {
    this.lock.close();
  }
}
