import { once } from "node:events";
import { connect as connectHttp2 } from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import { FeedService, SinkService } from "@quorate/api/internal/v1/audit";
import { ControlService } from "@quorate/api/internal/v1/control";
import { PeerService } from "@quorate/api/internal/v1/peer";
import { AuditService } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { TokenService } from "@quorate/api/v1/tokens";
import { loadCredentials, roleName, splitAddress } from "@quorate/runtime";
import fc from "fast-check";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { sharedCluster } from "./harness/vitest.ts";

const cluster = sharedCluster({ nodes: 1 });
const seeded = (numRuns) => ({ seed: 20_240_607, numRuns, endOnFailure: true });

const listeners = [
  { name: "authority", services: [MembershipService, OwnershipService, AuditService, TokenService] },
  { name: "n1", server: "node", caller: "node", services: [PeerService] },
  { name: "n1", server: "node", caller: "authority", services: [ControlService] },
  { name: "n1", server: "node", caller: "audit", services: [FeedService] },
  { name: "audit", server: "audit", caller: "authority", services: [SinkService] },
];

function envelope(payload, { flags = 0, length = payload.length } = {}) {
  const header = Buffer.alloc(5, flags);
  header.writeUInt32BE(length, 1);
  return Buffer.concat([header, payload]);
}

const bytes = fc.uint8Array({ minLength: 1, maxLength: 200 }).map((array) => Buffer.from(array));
/** No message starts with wire type 7, and no JSON with this byte. */
const unparsable = bytes.map((rest) => Buffer.concat([Buffer.from([0x0f]), rest]));
const malformedBody = fc.oneof(
  unparsable.map((payload) => envelope(payload)),
  bytes.map((payload) => envelope(payload, { length: payload.length + 9 })),
  bytes.map((payload) => envelope(payload, { flags: 1 })),
  fc.integer({ min: 17 * 2 ** 20, max: 2 ** 32 - 1 }).map((length) => envelope(Buffer.alloc(100), { length })),
);
const contentType = fc.constantFrom("application/grpc", "application/grpc+json");

function socketTo({ name, server, caller }) {
  const target = splitAddress(cluster().process(name).address);
  if (!server) return connect(target);
  const secureContext = loadCredentials(join(cluster().local.credentials, caller)).context;
  return connectTls({ ...target, secureContext, servername: roleName(server), ALPNProtocols: ["h2"] });
}

function sessionTo(listener) {
  const session = connectHttp2("http://quorate", { createConnection: () => socketTo(listener), maxSessionMemory: 100 });
  onTestFinished(() => session.destroy());
  return session.on("error", () => {});
}

/** Resolves to the gRPC status, or to the HTTP status of an answer that has none. */
function send(session, { parent, name }, body, headers = {}) {
  const path = `/${parent.typeName}/${name}`;
  const base = { ":method": "POST", ":path": path, "content-type": "application/grpc" };
  const stream = session.request({ ...base, authorization: `Bearer ${cluster().token}`, ...headers });
  const seen = {};
  const note = (more) => Object.assign(seen, more);
  stream.on("response", note).on("trailers", note).on("error", note).resume().end(body);
  return new Promise((resolve) => {
    const settle = () => resolve(Number(seen["grpc-status"] ?? seen[":status"]));
    stream.on("end", settle).on("close", settle);
  });
}

afterEach(async () => {
  expect(cluster().local.processes.filter(({ running }) => !running)).toEqual([]);
  expect(cluster().logs(2000)).not.toMatch(/"level":"error"|\n\S+\s+at .*:\d+:\d+/);
  expect(await cluster().voters()).toEqual(["n1"]);
  await cluster().client.ownership.assignKey({ key: "still-serving", home: "n1" });
  expect((await cluster().client.audit.verifyChain({})).intact).toBe(true);
});

describe.each(listeners.map((each) => [each.services.map(({ name }) => name).join(", "), each]))(
  "%s",
  (_, listener) => {
    const methods = listener.services.flatMap((service) => service.methods);
    const method = fc.constantFrom(...methods);

    test("refuses messages that are malformed, cut short or declared too large", async () => {
      const session = sessionTo(listener);
      const refuses = async (rpc, body, type) => {
        expect(await send(session, rpc, body, { "content-type": type }), rpc.name).toBeGreaterThan(0);
      };
      await fc.assert(fc.asyncProperty(method, malformedBody, contentType, refuses), seeded(methods.length * 4 + 20));
    });

    test("refuses a message past its limit", async () => {
      const body = envelope(Buffer.alloc((listener.server ? 16 : 1) * 2 ** 20 + 1));
      const resourceExhausted = 8;
      for (const rpc of listener.services.map((service) => service.methods.at(-1))) {
        expect(await send(sessionTo(listener), rpc, body), rpc.name).toBe(resourceExhausted);
      }
    });

    test("refuses headers that make no sense", async () => {
      const session = sessionTo(listener);
      const odd = [
        { ":authority": "[" },
        { ":authority": "a:b:c" },
        { ":method": "PUT" },
        { ":path": "//" },
        { "content-type": "text/plain" },
        { "grpc-timeout": "soon" },
        { "grpc-encoding": "zip" },
      ];
      for (const headers of odd) {
        const status = await send(session, methods[0], envelope(Buffer.from([0x0f])), headers);
        expect(status, JSON.stringify(headers)).toBeGreaterThan(0);
      }
    });

    test("hangs up on bytes that are not its protocol", async () => {
      const preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
      const noHost = `POST /${methods[0].parent.typeName}/${methods[0].name} HTTP/1.0\r\n\r\n`;
      const start = fc.constantFrom("", "\x16\x03\x01", "POST / HTTP/1.1\r\n", noHost, preface);
      const hangsUp = async (first, rest, bare) => {
        const socket = socketTo(bare ? { name: listener.name } : listener).on("error", () => {});
        socket.resume().end(Buffer.concat([Buffer.from(first, "latin1"), rest]));
        await once(socket, "close").catch(() => {});
      };
      await fc.assert(fc.asyncProperty(start, bytes, fc.boolean(), hangsUp), seeded(25));
    });
  },
);
