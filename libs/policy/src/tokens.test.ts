import { expect, test } from "vitest";
import { fingerprintOf } from "./index.ts";
import { decide, parse, show, situation } from "./testing/situation.ts";

const valid = { name: "app", scopes: ["ownership:read"], sha256: "a".repeat(64) };
const today = situation("a b c", { wallMs: 1_800_000_000_000n });

test.each([
  ["an OIDC subject's name", { name: "oidc:alice" }],
  ["the name of callers with no token", { name: "Anonymous" }],
  ["no scope", { scopes: [] }],
  ["an unknown scope", { scopes: ["ownership:read", "ownership:all"] }],
  ["a prefix longer than any key", { prefix: "é".repeat(257) }],
  ["a hash that is too short", { sha256: "a".repeat(63) }],
  ["an expiry that has passed", { expires: { seconds: 1_800_000_000n } }],
  ["an expiry that JSON cannot show", { expires: { seconds: 2n ** 60n } }],
  ["an expiry with too many nanos", { expires: { seconds: 1_900_000_000n, nanos: 1e9 } }],
])("a token with %s is refused", (_, fields) => {
  expect(show(decide(today, "create-token", { ...valid, ...fields }))).toBe("INVALID_REQUEST");
});

test.each(["name", "sha256"])("a secret given as the %s is refused, and not repeated", (field) => {
  const { message } = decide(today, "create-token", { ...valid, [field]: "qrc_hush" });
  expect(message).toContain("secret");
  expect(message).not.toContain("hush");
});

test("spelling and the order of scopes make no other command, and another secret does", () => {
  const scopes = ["ownership:write", "ownership:read"];
  const fingerprint = (fields) => fingerprintOf(parse("create-token", { ...valid, scopes, ...fields }));
  const respelt = { name: " APP", scopes: [...scopes.toReversed(), ...scopes], sha256: "A".repeat(64) };
  expect(fingerprint(respelt)).toBe(fingerprint({}));
  expect(fingerprint({ sha256: "b".repeat(64) })).not.toBe(fingerprint({}));
});

test("tokens wait for cluster version 2", () => {
  const old = situation("a b c", { clusterVersion: 0 });
  expect(show(decide(old, "create-token", valid))).toBe("UPGRADE_NEEDED");
  expect(show(decide(old, "revoke-token", { name: "app" }))).toBe("UPGRADE_NEEDED");
});
