import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import { createClient } from "@connectrpc/connect";
import { ControlService } from "@quorate/api/internal/v1/control";
import { MembershipService } from "@quorate/api/v1/membership";
import { scopes } from "@quorate/authority/principal";
import {
  createCredentials,
  createRuntime,
  dial,
  internalService,
  loadCredentials,
  roles,
  serveInternal,
} from "@quorate/runtime";
import { expect, onTestFinished, test } from "vitest";
import { eventually, repositoryRoot, sharedCluster } from "./harness/vitest.ts";
import { attempt, mint, post, scratchDirectory } from "./testing/access.ts";

const cluster = sharedCluster({ nodes: 1 });

/** Every RPC of a proto package, so that a new file or service is found too. */
async function methodsOf(path) {
  const files = readdirSync(join(repositoryRoot, "proto/quorate", path)).filter((name) => name.endsWith(".proto"));
  const generated = join(repositoryRoot, "libs/api/src/quorate", path);
  const modules = await Promise.all(files.map((name) => import(join(generated, name.replace(".proto", "_pb.ts")))));
  return modules.flatMap(Object.values).flatMap((each) => (each.kind === "service" ? each.methods : []));
}

const needing = (scope, names) => names.split(/\s+/).map((name) => [name, (held) => held.includes(scope)]);

/** Written from the protos' comments, and apart from the authority's own table. */
const allows = new Map([
  ...needing(
    "administration:write",
    `Bootstrap AddMember PromoteMember DemoteMember RemoveMember ReplaceMember UpdateMember ReseatMember
     TransferLeadership SetPolicy FinishUpgrade ResumeLeases RevokeLease MaintainMember ResumeMember ApplyRoster
     CreateToken ListTokens RevokeToken`,
  ),
  ...needing(
    "administration:read",
    "CompareRoster Diagnose GetPolicy GetStatus WatchStatus ListRecords FollowRecords GetVoters VerifyChain",
  ),
  ...needing("membership:join", "Join"),
  ...needing(
    "ownership:write",
    `AssignKey TransferKey AdvanceKey ForgetKey AcquireLease RenewLease ReleaseLease
     OpenPresence RenewPresence ClosePresence ClaimLease DropClaim SetLeaseValue PutRecord DeleteRecord Transact
     JoinGroup GetAssignment SaveCheckpoint ReleasePartition GrowGroup DrainWorker DeleteGroup`,
  ),
  ...needing(
    "ownership:read",
    `GetKey CheckKey ListKeys GetLease CheckLease ListLeases ListPresences Watch
     ObserveLease GetRecord OwnershipService.ListRecords GetGroup ListGroups`,
  ),
  ["Backup", (held) => held.includes("administration:read") && held.includes("ownership:read")],
  ["Execute", (held) => held.includes("ownership:read") || held.includes("ownership:write")],
  ["GetCaller", () => true],
]);

/** Two services have a ListRecords. */
const nameOf = ({ parent, name }) => (allows.has(`${parent.name}.${name}`) ? `${parent.name}.${name}` : name);

const letIn = /^(OK|InvalidArgument|FailedPrecondition|NotFound)$/;

/** A token for each scope alone, and one for all the others. */
async function mintAll(label) {
  const tokens = [];
  for (const held of scopes.flatMap((scope) => [[scope], scopes.filter((other) => other !== scope)])) {
    tokens.push({ held, token: await mint(cluster(), `${label}-${tokens.length}`, held) });
  }
  return tokens;
}

/** An authority whose only node claims to lead, writes down each call, and answers none. */
async function recordingNode() {
  const { local, ports } = cluster();
  const [address, front] = [await ports.take(), await ports.take()];
  const calls = [];
  const control = internalService(ControlService, "authority", {
    async *control(requests) {
      const roster = { version: 1n, members: [{ name: "n1", address, voter: true }], policy: {} };
      const profile = { identity: { name: "n1", clusterId: "recorded", generation: 1n } };
      yield { notice: { profile, term: 1n, leading: true, roster, rosterIndex: 1n } };
      for await (const request of requests) calls.push(...request.calls);
    },
    backup: () => calls.push({ traceparent: "backup" }),
  });
  const runtime = await createRuntime({ role: "node", credentials: join(local.credentials, "node") });
  const node = await serveInternal(runtime, { listen: address, services: [control], problem: () => "" });
  const authority = await local.defineAuthority("recorded", front, [address]).start();
  onTestFinished(async () => void (await Promise.all([authority.kill(), node.close(0), runtime.close()])));
  return { url: `http://${front}`, calls };
}

test("every public RPC denies no token, a bad token and each wrong scope, before any node hears of it", async () => {
  const { url, calls } = await recordingNode();
  const tokens = await mintAll("wrong");
  const [denied, allowed] = ["d", "a"].map((digit) => digit.repeat(32));
  const traced = (traceId) => ({ traceparent: `00-${traceId}-${"1".repeat(16)}-01` });
  const methods = await methodsOf("v1");
  expect(methods.map(nameOf).sort()).toEqual([...allows.keys()].sort());

  const callers = [
    ...["", "qrt_unknown", `${cluster().token}x`].map((token) => ({ token, code: "Unauthenticated" })),
    ...tokens.map((each) => ({ ...each, code: "PermissionDenied" })),
  ];
  for (const { token, held, code } of callers) {
    for (const service of new Set(methods.map(({ parent }) => parent))) {
      const client = cluster().raw(service, { url, token });
      for (const method of service.methods.filter((each) => !held || !allows.get(nameOf(each))(held))) {
        // Were it let through, a request with these fields would be valid enough to reach a node.
        const request = { name: "n2", key: "k", home: "n1", holder: "h", address: "127.0.0.1:1", ttl: { seconds: 5n } };
        expect(await attempt(client, method, request, traced(denied)), `${method.name} with ${held}`).toBe(code);
      }
    }
  }

  const admin = cluster().raw(MembershipService, { url });
  admin.promoteMember({ name: "n2" }, { headers: traced(allowed) }).catch(() => {});
  await eventually(() => calls.some(({ traceparent }) => traceparent.includes(allowed)));
  expect(calls.filter(({ traceparent }) => !traceparent.includes(allowed))).toEqual([]);
});

test("every public RPC lets its own scope in", async () => {
  const tokens = await mintAll("right");
  for (const method of await methodsOf("v1")) {
    const { token } = tokens.find(({ held }) => allows.get(nameOf(method))(held));
    const code = await attempt(cluster().raw(method.parent, { token }), method, { dryRun: true });
    expect(code, method.name).toMatch(letIn);
  }
});

test("a token in the cluster opens the same RPCs as one in the file", async () => {
  const methods = await methodsOf("v1");
  for (const half of [0, 1]) {
    const held = scopes.filter((_, at) => at % 2 === half);
    const { token } = await cluster().client.tokens.createToken({ name: `kept-${half}`, scopes: held });
    const clients = new Map(methods.map(({ parent }) => [parent, cluster().raw(parent, { token })]));
    for (const method of methods) {
      const code = await attempt(clients.get(method.parent), method, { dryRun: true });
      const allowed = allows.get(nameOf(method))(held);
      expect(code, `${method.name} with ${held}`).toMatch(allowed ? letIn : /^PermissionDenied$/);
    }
  }
});

test("a denial comes before the request is parsed or measured, and names only the scope", async () => {
  const token = await mint(cluster(), "reader", ["administration:read"]);
  for (const body of ["{not json", JSON.stringify({ name: "x".repeat(100_000) })]) {
    expect((await post(cluster().url, "MembershipService/AddMember", token, body)).json).toEqual({
      code: "permission_denied",
      message: "this call needs the scope administration:write",
    });
  }
});

test("every internal RPC denies no certificate, another role's and another CA's", async () => {
  const sides = {
    PeerService: { server: "node", caller: "node" },
    ControlService: { server: "node", caller: "authority" },
    FeedService: { server: "node", caller: "audit" },
    MachineService: { server: "node", caller: "authority" },
    SinkService: { server: "audit", caller: "authority" },
  };
  const foreign = scratchDirectory();
  await createCredentials(foreign);
  const own = (role) => loadCredentials(join(cluster().local.credentials, role));
  const { ca } = own("node");

  for (const method of await methodsOf("internal/v1")) {
    const { server, caller } = sides[method.parent.name];
    const { address } = server === "node" ? cluster().process("n1") : cluster().sink;
    async function codeWith({ key, cert }) {
      const connection = dial(address, server, { current: { context: createSecureContext({ key, cert, ca }) } });
      return attempt(createClient(method.parent, connection.transport), method).finally(connection.close);
    }
    const cutOff = /^(Internal|Unavailable|Aborted|Canceled)$/;
    expect(await codeWith({}), method.name).toMatch(cutOff);
    expect(await codeWith(loadCredentials(join(foreign, caller))), method.name).toMatch(cutOff);
    for (const role of roles.filter((each) => each !== caller)) {
      expect(await codeWith(own(role)), `${method.name} as ${role}`).toBe("PermissionDenied");
    }
    // An empty exchange has no reply to wait for, and every cluster test makes real ones.
    if (method.name !== "Exchange") expect(await codeWith(own(caller)), method.name).toMatch(/^(OK|InvalidArgument)$/);
  }
});
