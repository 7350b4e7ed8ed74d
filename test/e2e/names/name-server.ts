import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const files = {
  "resolv.conf": "nameserver 127.0.0.1\nsearch quorate.test\noptions timeout:30 attempts:5\n",
  hosts: "127.0.0.1 localhost\n",
  "nsswitch.conf": "hosts: files dns\n",
};
const headerBytes = 12;

export interface NameServer {
  /** The bytes of each full name's one address. A question about any other name is never answered. */
  readonly addresses: Map<string, number[]>;
  readonly asked: Set<string>;
}

/** A new network namespace starts with it down. */
export function bringUpLoopback(): void {
  requireOwnNamespaces();
  execFileSync("ip", ["link", "set", "lo", "up"]);
}

/** Becomes the only name server of this process's namespaces. */
export async function takeOverNames(directory: string): Promise<NameServer> {
  requireOwnNamespaces();
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(directory, name), text);
    execFileSync("mount", ["--bind", join(directory, name), join("/etc", name)]);
  }
  // The machine's cache would answer from outside the namespaces.
  if (existsSync("/run/nscd")) execFileSync("mount", ["-t", "tmpfs", "none", "/run/nscd"]);

  const server: NameServer = { addresses: new Map(), asked: new Set() };
  const socket = createSocket("udp4").unref();
  socket.on("message", (query, { port, address }) => {
    const labels: string[] = [];
    let at = headerBytes;
    for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]));
    server.asked.add(labels.join("."));
    const bytes = server.addresses.get(labels.join("."));
    if (bytes) socket.send(answerTo(query.subarray(0, at + 5), bytes), port, address);
  });
  await once(socket.bind(53, "127.0.0.1"), "listening");
  return server;
}

function requireOwnNamespaces(): void {
  for (const kind of ["mnt", "net"]) {
    const [own, parents] = ["self", process.ppid].map((pid) => namespaceOf(pid, kind));
    if (own === parents) throw new Error("run this under `unshare --mount --net`");
  }
}

/** From inside a user namespace the parent's cannot be read, which also shows that they differ. */
function namespaceOf(pid: string | number, kind: string): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/ns/${kind}`);
  } catch {
    return undefined;
  }
}

function answerTo(query: Buffer, address: number[]): Buffer {
  const type = address.length === 4 ? 1 : 28;
  const count = query.readUInt16BE(query.length - 4) === type ? 1 : 0;
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, count, 0, 0, 0, 0];
  const record = [0xc0, headerBytes, 0, type, 0, 1, 0, 0, 0, 0, 0, address.length, ...address];
  return Buffer.from([...header, ...query.subarray(headerBytes), ...(count ? record : [])]);
}
