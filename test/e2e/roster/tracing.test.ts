import { expect, it } from "vitest";
import { eventually, sharedCluster } from "../harness/vitest.ts";
import { followers, history, manual, refusal } from "./support.ts";

const shared = sharedCluster({ nodes: 4, voters: 3, policy: manual, traces: true });

it("makes one trace of a promotion, from the caller through the leader and a follower to the sink", async () => {
  const cluster = shared();
  const [leader, [follower]] = [await cluster.leader(), await followers(cluster)];
  const [traceId, callerSpan] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
  const headers = { traceparent: `00-${traceId}-${callerSpan}-01` };
  const { receipt } = await cluster.client.membership.promoteMember({ name: "n4" }, { headers });
  expect(receipt.traceId).toBe(traceId);

  const request = "authority quorate.v1.MembershipService/PromoteMember";
  const proposal = `${request} > authority propose > ${leader.name} raft.propose`;
  const expected = [
    `${request} > authority authorize`,
    `${request} > authority policy.review`,
    ...[leader, follower].flatMap(({ name }) => [
      `${proposal} > ${name} raft.append > ${name} disk.write`,
      `${proposal} > ${name} state.apply`,
    ]),
    `${proposal} > ${leader.name} raft.commit.joint`,
    `${proposal} > ${leader.name} raft.commit.final`,
    `${proposal} > audit audit.store`,
  ];

  await eventually(() => {
    const spans = cluster.collector.trace(traceId);
    const label = (span) => `${span.service === "node" ? span.instance : span.service} ${span.name}`;
    function chain(span) {
      if (span.parentSpanId === callerSpan) return label(span);
      const parent = spans.find(({ spanId }) => spanId === span.parentSpanId);
      return `${parent ? chain(parent) : "MISSING"} > ${label(span)}`;
    }
    const chains = spans.map(chain);
    expect(chains.filter((each) => each.includes("MISSING"))).toEqual([]);
    expect(chains).toEqual(expect.arrayContaining(expected));
    const stored = spans.find(({ name }) => name === "audit.store");
    expect(stored.attributes).toMatchObject({ "raft.term": Number(receipt.term), "raft.index": Number(receipt.index) });
  });

  expect((await history(cluster)).at(-1)).toMatchObject({ command: "promote", traceId, index: receipt.index });
  expect(cluster.authority.logs.join("\n")).toContain(traceId);
});

it("puts no address and no token in an audit record or a span", async () => {
  const cluster = shared();
  const { membership, audit } = cluster.client;
  const { address } = await cluster.startNode("n5");
  const wrongToken = "not-a-real-token";
  const [taken, controlEndpoint] = [cluster.process("n2").address, cluster.url];
  await refusal(cluster.local.connect(cluster.urls, wrongToken).membership.addMember({ name: "n5", address }));
  const errors = [
    await refusal(membership.addMember({ name: "n5", address: taken })),
    await refusal(membership.addMember({ name: "n6", address })),
    await refusal(membership.addMember({ name: address, address: "n5" })),
  ];
  const { receipt } = await membership.replaceMember({ oldName: "n4", newName: "n5", address, controlEndpoint });

  await eventually(async () => {
    const { records } = await audit.listRecords({});
    expect(records.map(({ result }) => result)).toContain("denied");
    for (const { traceId } of [...errors, receipt]) {
      expect(records.map((record) => record.traceId)).toContain(traceId);
      expect(cluster.collector.trace(traceId)).not.toEqual([]);
    }
    expect(cluster.collector.trace(receipt.traceId).filter(({ service }) => service === "audit")).toHaveLength(2);
  });
  const everything = (await cluster.cli("audit", "list", "--json")).stdout + JSON.stringify(cluster.collector.spans);
  for (const secret of ["127.0.0.1", "localhost", cluster.token, wrongToken]) expect(everything).not.toContain(secret);
});
