import * as api from "@quorate/api/v1/ownership";
import { type Cluster, eventually } from "../e2e/harness/index.ts";
import { executeOnce, nestedDuration, paddedDuration, withUnknown } from "../e2e/testing/wire.ts";

/** Does one of everything that leaves a mark on the state, under names that start with `round`. */
export async function makeHistory(cluster: Cluster, round: string): Promise<void> {
  const { membership, ownership } = cluster.client;
  const raw = cluster.raw(api.OwnershipService);
  const [key, name] = [`${round}/kéy`, `${round}/lease`];
  const ignore = (): void => {};

  const learner = await cluster.startNode(`${round}-learner`);
  await membership.addMember({ name: learner.name, address: learner.address, zone: "east", idempotencyKey: round });
  await membership.promoteMember({ name: learner.name });
  await ownership.assignKey({ key: `${round}/inherited`, home: learner.name });
  await membership.removeMember({ name: learner.name, keysTo: "n1", idempotencyKey: `${round} remove` });
  await learner.kill();
  await membership.removeMember({ name: "n1" }).catch(ignore);
  const policy = { maxKeys: 1000 + round.length, maxLeaseTtl: paddedDuration(3600) };
  await membership.setPolicy({ policy, idempotencyKey: `${round} policy` });

  await ownership.assignKey({ key, home: "n1" });
  await ownership.transferKey({ key, home: "n1", idempotencyKey: `${round} transfer` });
  await ownership.advanceKey({ key, expectedEpoch: 999n, idempotencyKey: `${round} stale` }).catch(ignore);
  await ownership.advanceKey({ key });
  await raw.assignKey(withUnknown(api.AssignKeyRequestSchema, { key: `${round}/forgotten`, home: "n1" }));
  await ownership.forgetKey({ key: `${round}/forgotten` });

  const ttl = paddedDuration(3600);
  const { lease } = await raw.acquireLease({ name, holder: "first", ttl, idempotencyKey: `${round} acquire` });
  await ownership.renewLease({ name, epoch: lease?.epoch });
  const join = async (holder: string, signal?: AbortSignal): Promise<void> => {
    const before = (await cluster.status()).commitIndex;
    raw.acquireLease({ name, holder, ttl, wait: true }, { timeoutMs: 600_000, signal }).catch(ignore);
    await eventually(async () => (await cluster.status()).commitIndex > before);
  };
  const impatient = new AbortController();
  for (const holder of ["second", "third"]) await join(holder);
  await join("impatient", impatient.signal);
  impatient.abort();
  await ownership.releaseLease({ name, epoch: lease?.epoch });
  await ownership.acquireLease({ name: `${round}/expired`, holder: "first", ttl: { seconds: 1n } });
  await eventually(async () => !(await ownership.listLeases({ prefix: `${round}/expired` })).leases.length);

  // The authority can decode this, and a node cannot, because a batch puts it two levels deeper.
  await raw.acquireLease({ name: `${round}/nested`, holder: "first", ttl: nestedDuration(60, 97) }).catch(ignore);
  const assignment = { kind: { case: "assign", value: { key: `${round}/streamed`, home: "n1" } } };
  const nameless = { kind: { case: "forget", value: { key: "" } } };
  const commands = [withUnknown(api.CommandSchema), withUnknown(api.CommandSchema, assignment), nameless];
  for (const sequence of [1n, 2n]) {
    await executeOnce(raw, { session: withUnknown(api.SessionSchema, { id: round, sequence, floor: 1n }), commands });
  }
}
