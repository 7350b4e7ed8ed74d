import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { BatchSchema, PayloadSchema } from "@quorate/api/storage/v1/log";
import { PageSchema } from "@quorate/api/storage/v1/snapshot";
import { Reason } from "@quorate/api/v1/errors";
import { MembershipService, SetPolicyRequestSchema } from "@quorate/api/v1/membership";
import * as api from "@quorate/api/v1/ownership";
import { PolicySchema } from "@quorate/api/v1/roster";
import { describe, expect, test } from "vitest";
import { eventually, testCluster } from "./harness/vitest.ts";
import { assign, keysOf, logged } from "./testing/recovery.ts";
import { editEntry, editSnapshot } from "./testing/stored.ts";
import { executeOnce, nestedDuration, paddedDuration, withUnknown } from "./testing/wire.ts";

/** It may get as far as listening before it meets the entry. */
async function expectExit(node, message) {
  const from = node.logs.length;
  await node.start().catch(() => {});
  await eventually(() => !node.running, { what: "the node to exit" });
  expect((await node.exited).status).toBe(1);
  expect(node.logs.slice(from).join("\n")).toMatch(message);
}

describe("a node exits, and says why, rather than skip", () => {
  test.each([
    ["an unknown payload kind", "Payload", ({ clockMs }) => withUnknown(PayloadSchema, { clockMs })],
    [
      "an unknown field in an entry of version 2",
      "Batch",
      (payload) => {
        const batch = withUnknown(BatchSchema, fromBinary(BatchSchema, payload.kind.value));
        return { ...payload, kind: { case: "batch", value: toBinary(BatchSchema, batch) } };
      },
    ],
  ])("%s", async (_, message, edit) => {
    const cluster = await testCluster({ nodes: 1, audit: false });
    const node = cluster.process("n1");
    await assign(cluster, ["marked", "later"]);
    await node.stop();
    const { index } = editEntry(node, "marked", (data) =>
      toBinary(PayloadSchema, edit(fromBinary(PayloadSchema, data))),
    );
    await expectExit(
      node,
      `entry ${index} holds field 99 of ${message}, which this version does not know: run a newer`,
    );
  });

  test("an unknown section of a snapshot", async () => {
    const cluster = await testCluster({ nodes: 1, audit: false, nodeArgs: ["--snapshot-log-bytes", "1"] });
    const node = cluster.process("n1");
    await logged(node, /took a snapshot/);
    await node.stop();
    editSnapshot(node, (chunk) => toBinary(PageSchema, withUnknown(PageSchema, fromBinary(PageSchema, chunk))));
    await expectExit(node, /the snapshot at index \d+ cannot be read: .*field 99 of Page.*run a newer Quorate/);
  });
});

test("callers that send unknown fields and commands stop nobody", async () => {
  const cluster = await testCluster({ nodes: 2 });
  const ownership = cluster.raw(api.OwnershipService);
  const assignment = (key, idempotencyKey = "") =>
    withUnknown(api.AssignKeyRequestSchema, { key, home: "n1", idempotencyKey });
  const acquisition = (name, ttl) => withUnknown(api.AcquireLeaseRequestSchema, { name, holder: "me", ttl });

  await ownership.assignKey(assignment("unary"));
  await ownership.assignKey(assignment("keyed", "once"));
  await ownership.acquireLease(acquisition("padded", paddedDuration(60)));
  await ownership.acquireLease({ ...acquisition("nested", nestedDuration(60, 97)), wait: true });

  const commands = [
    withUnknown(api.CommandSchema),
    withUnknown(api.CommandSchema, { kind: { case: "assign", value: assignment("streamed") } }),
    { kind: { case: "acquire", value: acquisition("streamed", paddedDuration(60)) } },
  ];
  const session = withUnknown(api.SessionSchema, { id: "session", sequence: 1n });
  const { results } = await executeOnce(ownership, withUnknown(api.ExecuteRequestSchema, { session, commands }));
  expect(results.map(({ refusal }) => refusal?.reason)).toEqual([Reason.INVALID_REQUEST, undefined, undefined]);

  const membership = cluster.raw(MembershipService);
  const policy = withUnknown(PolicySchema, {
    maxLeaseTtl: paddedDuration(90),
    replaceFailedAfter: paddedDuration(600),
  });
  await membership.setPolicy(withUnknown(SetPolicyRequestSchema, { policy }));
  await expect(membership.setPolicy({ policy: { promotion: 77 } })).rejects.toThrow("promotion must be");

  // Only a node that has applied all of it can lead and answer.
  await cluster.client.membership.transferLeadership({ name: "n2" });
  expect(await keysOf(cluster)).toEqual(["keyed", "streamed", "unary"]);
  const { leases } = await ownership.listLeases({});
  const stored = (await membership.getPolicy({})).policy;
  const durations = [...leases.map(({ ttl }) => ttl), stored.maxLeaseTtl, stored.replaceFailedAfter];
  expect(durations.map(({ seconds, $unknown }) => $unknown ?? seconds)).toEqual([60n, 60n, 60n, 90n, 600n]);
  expect(cluster.local.processes.filter(({ running }) => !running).map(({ name }) => name)).toEqual([]);
});
