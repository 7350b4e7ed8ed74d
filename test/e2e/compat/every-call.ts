import { timestampNow } from "@bufbuild/protobuf/wkt";
import { Outcome } from "@quorate/api/v1/membership";
import { EventKind } from "@quorate/api/v1/ownership";
import { Health } from "@quorate/api/v1/roster";
import { expect } from "vitest";
import { eventually } from "../harness/index.ts";
import { untilHealth } from "../roster/support.ts";
import { executeOnce } from "../testing/wire.ts";

const committed = { receipt: { outcome: Outcome.COMMITTED } };
const unchanged = { receipt: { outcome: Outcome.NO_CHANGE } };

async function firstOf(stream, wanted) {
  for await (const message of stream) if (wanted(message)) return message;
}

/** Takes two blank nodes through the roster of a cluster whose only member is n1, and out again. */
export async function callMembership(calls, cluster, [first, second]) {
  expect(await calls.bootstrap({})).toMatchObject(unchanged);
  expect(await calls.getCaller({})).toMatchObject({ name: "admin" });
  const { rosterVersion, policy } = await calls.getPolicy({});
  expect(await calls.setPolicy({ policy: { maxKeys: policy.maxKeys + 1 } })).toMatchObject(committed);
  const { status } = await firstOf(calls.watchStatus({ afterVersion: rosterVersion }), () => true);
  expect(status.policy.maxKeys).toBe(policy.maxKeys + 1);

  const [oldName, name] = [first.name, second.name];
  expect(await calls.addMember({ name: oldName, address: first.address })).toMatchObject(committed);
  expect(await calls.promoteMember({ name: oldName })).toMatchObject(committed);
  expect(await calls.transferLeadership({ name: oldName })).toMatchObject(committed);
  expect(await calls.getStatus({})).toMatchObject({ leader: oldName, stale: false });
  expect(await calls.replaceMember({ oldName, newName: name, address: second.address })).toMatchObject(committed);
  expect(await calls.demoteMember({ name })).toMatchObject(committed);
  expect(await calls.updateMember({ name, zone: "east" })).toMatchObject(committed);
  await Promise.all([first.kill(), second.wipe()]);
  await second.start();
  await untilHealth(cluster, name, Health.DISK_LOST);
  expect(await calls.reseatMember({ name })).toMatchObject(committed);
  const { diskId } = await untilHealth(cluster, name, Health.HEALTHY);
  expect(await calls.join({ name, address: second.address, diskId })).toMatchObject(unchanged);
  expect(await calls.removeMember({ name })).toMatchObject(committed);
  await second.kill();

  const pieces = [];
  for await (const { data } of calls.backup({})) pieces.push(data);
  expect(Buffer.concat(pieces).includes(oldName)).toBe(true);
}

/** `name` is that of a key and a lease which do not exist. */
export async function callOwnership(calls, name) {
  const key = name;
  const { revision } = await calls.listKeys({});
  expect(await calls.assignKey({ key, home: "n1" })).toMatchObject({ created: true });
  const moved = (await calls.transferKey({ key, home: "n1" })).ownership;
  const { ownership } = await calls.advanceKey({ key, expectedEpoch: moved.epoch, idempotencyKey: name });
  expect(ownership).toMatchObject({ key, home: "n1", epoch: moved.epoch + 1n });
  expect(await calls.getKey({ key })).toMatchObject({ ownership });
  expect(await calls.checkKey({ key, epoch: moved.epoch })).toMatchObject({ current: false, ownership });
  expect(await calls.listKeys({ prefix: key })).toMatchObject({ ownerships: [ownership] });
  const { results } = await executeOnce(calls, { queries: [{ kind: { case: "key", value: key } }] });
  expect(results).toMatchObject([{ ownership }]);
  expect(await calls.forgetKey({ key })).toMatchObject({ ownership });
  await expect(calls.getKey({ key })).rejects.toMatchObject({ reason: "UNKNOWN_KEY" });

  const { lease } = await calls.acquireLease({ name, holder: "me", ttl: { seconds: 60n } });
  const held = { name, epoch: lease.epoch };
  expect(await calls.renewLease(held)).toMatchObject({ lease: { ...held, holder: "me", ttl: { seconds: 60n } } });
  expect(await calls.getLease({ name })).toMatchObject({ lease });
  expect(await calls.checkLease(held)).toMatchObject({ current: true });
  expect(await calls.listLeases({ prefix: name })).toMatchObject({ leases: [lease] });
  expect(await calls.releaseLease(held)).toMatchObject({ lease });
  expect(await calls.resumeLeases({})).toMatchObject({ resumed: false });

  const watch = calls.watch({ prefix: name, afterRevision: revision });
  const { events } = await firstOf(watch, (message) => message.events.length > 0);
  expect(events[0]).toMatchObject({ kind: EventKind.ASSIGNED, ownership: { key } });
}

/** `change` makes an audit record with the command `policy`. */
export async function callAudit(calls, change) {
  const filter = { command: "policy" };
  const followed = [];
  for await (const { records } of calls.followRecords({ filter })) {
    if (followed.push(records) === 1) await change();
    if (records.length > 0) break;
  }
  const { records } = await calls.listRecords({ filter, newestFirst: true, pageSize: 1 });
  expect(followed.flat()).toEqual(records);
  expect(await calls.getVoters({ time: timestampNow() })).toMatchObject({ voters: ["n1"] });
  await eventually(async () => expect(await calls.verifyChain({})).toMatchObject({ intact: true, compared: true }));
}
