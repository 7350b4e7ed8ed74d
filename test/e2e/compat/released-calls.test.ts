import * as newSdk from "@quorate/client";
import { expect, onTestFinished, test } from "vitest";
import { history, manual } from "../roster/support.ts";
import { callAudit, callMembership, callOwnership } from "./every-call.ts";
import { finish, release, releasedCluster, releasedSdk, upgradeAll } from "./support.ts";

const releasedMethods = Object.values(releasedSdk)
  .filter((value) => value.kind === "service")
  .flatMap(({ methods }) => methods.map(({ localName }) => localName));

let spares = 0;

async function callEverything(cluster, sdk, program) {
  const client = sdk.createClient({ urls: cluster.urls, token: cluster.token });
  onTestFinished(() => client.close());
  const called = new Set();
  const noting = (calls) => new Proxy(calls, { get: (_, name) => called.add(name) && calls[name] });
  const names = [`spare${++spares}`, `spare${++spares}`];
  const nodes = [];
  for (const name of names) nodes.push(await cluster.defineNode(name));
  for (const node of nodes) node.spec.program = program ?? node.spec.program;
  await Promise.all(nodes.map((node) => node.start()));

  await callMembership(noting(client.membership), cluster, nodes);
  // The SDK keeps Execute to itself, so that one goes through a client made from its descriptor.
  await callOwnership(noting({ ...client.ownership, execute: cluster.raw(sdk.OwnershipService).execute }), names[0]);
  await history(cluster);
  await callAudit(noting(client.audit), () => client.membership.setPolicy({ policy: { maxKeys: 100 * spares } }));
  expect([...called].sort()).toEqual(releasedMethods.toSorted());
}

test("every released call works from both SDKs, before the finish and after it", async () => {
  const cluster = await releasedCluster({ nodes: 1, policy: manual });
  await callEverything(cluster, newSdk, release.program);
  await upgradeAll(cluster);
  for (const sdk of [releasedSdk, newSdk]) await callEverything(cluster, sdk);
  await finish(cluster);
  for (const sdk of [releasedSdk, newSdk]) await callEverything(cluster, sdk);
}, 240_000);
