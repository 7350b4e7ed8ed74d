import { join } from "node:path";
import { createClient } from "@connectrpc/connect";
import { ControlService } from "@quorate/api/internal/v1/control";
import { Health, Promotion } from "@quorate/api/v1/roster";
import { dial, loadCredentials } from "@quorate/runtime";
import { eventually } from "../harness/index.ts";

export const manual = { promotion: Promotion.MANUAL };

/** The error of a call that must fail. */
export function refusal(call) {
  return call.then(
    () => Promise.reject(new Error("the call succeeded")),
    (error) => error,
  );
}

export async function reason(call) {
  return (await refusal(call)).reason;
}

/** Resolves to the member once it has this health. */
export function untilHealth(cluster, name, health) {
  const reached = async () => {
    const member = await cluster.member(name);
    return member?.health === health && member;
  };
  return eventually(reached, { what: `${name} to be ${Health[health]}` });
}

/** Waits for these voters, or for this many, with no transition in flight. */
export function untilVoters(cluster, wanted) {
  const reached = async () => {
    const voters = await cluster.voters();
    const same = typeof wanted === "number" ? voters.length === wanted : voters.join() === wanted.join();
    return same && !(await cluster.status()).transition && voters;
  };
  return eventually(reached, { what: `the voters to be ${wanted}` });
}

/** Starts a node and admits it. */
export async function addLearner(cluster, name, fields = {}) {
  const node = await cluster.startNode(name);
  await cluster.client.membership.addMember({ name, address: node.address, ...fields });
  await untilHealth(cluster, name, Health.HEALTHY);
  return node;
}

export async function followers(cluster) {
  const { leader } = await cluster.status();
  return (await cluster.voters()).filter((name) => name !== leader).map((name) => cluster.process(name));
}

/** Every committed record, once the sink has caught up with the cluster. */
export function history(cluster) {
  const caughtUp = async () => {
    const { headSequence } = await cluster.client.audit.verifyChain({});
    const records = (await cluster.client.audit.listRecords({})).records.filter(({ sequence }) => sequence > 0n);
    return headSequence > 0n && (records.at(-1)?.sequence ?? 0n) >= headSequence && records;
  };
  return eventually(caughtUp, { what: "the sink to catch up" });
}

/** Resolves to the first notice of a node that passes `test`. Unlike status, a notice needs no quorum and no time. */
export async function untilNotice(cluster, node, test) {
  const current = loadCredentials(join(cluster.local.credentials, "authority"));
  // Straight to the node, past any proxy that delays it.
  const { args } = node.spec;
  const connection = dial(args[args.indexOf("--listen") + 1], "node", { current });
  const idle = {
    [Symbol.asyncIterator]: () => ({
      next: () => new Promise(() => {}),
      throw: async () => ({}),
      return: async () => ({}),
    }),
  };
  try {
    for await (const { notice } of createClient(ControlService, connection.transport).control(idle, {
      timeoutMs: 30_000,
    })) {
      if (notice && test(notice)) return notice;
    }
    throw new Error(`${node.name} ended its control stream`);
  } finally {
    connection.close();
  }
}

export function untilTransition(cluster, leader) {
  return untilNotice(cluster, leader, (notice) => notice.inTransition);
}

/** Slows the leader's round trips, so that a transition lasts long enough to act within. */
export async function slowFollowers(cluster) {
  for (const { name } of await followers(cluster)) cluster.network.delay(name, 250);
}

/** Commits entries one after another. The reconciler, which acts on events, has had its chance after each. */
export async function write(cluster, count = 10) {
  const home = (await cluster.status()).leader;
  for (let index = 0; index < count; index++) await cluster.client.ownership.assignKey({ key: "probe", home });
  await cluster.client.ownership.forgetKey({ key: "probe" });
}

export function health(cluster, service, check) {
  const role = /^(audit|authority)/.exec(service.name)?.[0] ?? "node";
  const env = { QUORATE_LISTEN: service.address, QUORATE_CREDENTIALS: join(cluster.local.credentials, role) };
  return cluster.local.run(["health", check], { env });
}
