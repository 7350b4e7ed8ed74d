import { join } from "node:path";
import { repositoryRoot } from "../../e2e/harness/root.ts";
import { loadStubs } from "./stubs.ts";
import { keyCount, keys, type UnaryTarget } from "./system.ts";

/** As large as what Quorate keeps for a key: a two-letter home and a 64-bit epoch. */
const value = Buffer.alloc(10, 1);
const puts = keys.map((key) => ({ key: Buffer.from(key), value }));

export const putAt = (count: number) => puts[count % keyCount] as (typeof puts)[number];
export const connectToEtcd = loadStubs(join(repositoryRoot, "test/bench/systems"), ["etcd.proto", "etcd-lock.proto"]);
const connectToQuorate = loadStubs(join(repositoryRoot, "proto"), ["quorate/v1/ownership.proto"]);

/** One gRPC call a write, with no SDK, on a connection of its own. */
export function unaryWriter({ system, address, token }: UnaryTarget): (count: number) => Promise<unknown> {
  const stubs = (system === "etcd" ? connectToEtcd : connectToQuorate)(
    address,
    token ? { authorization: `Bearer ${token}` } : {},
  );
  if (system === "etcd") return (count) => stubs.call("KV/Put", putAt(count));
  return (count) => stubs.call("OwnershipService/AdvanceKey", { key: keys[count % keyCount] });
}
