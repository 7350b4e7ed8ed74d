import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { fingerprintOf, targetOf } from "./index.ts";
import { parse, show } from "./testing/situation.ts";

test.each([
  ["promote", { name: "" }, "not a member name"],
  ["promote", { name: "x".repeat(64) }, "not a member name"],
  ["promote", { name: `a\n${"b".repeat(5000)}` }, "not a member name"],
  ["remove", { name: "a", keysTo: "b c" }, "not a member name"],
  ["add", { name: "a" }, "not an address"],
  ["update", { name: "a", address: "" }, "not an address"],
  ["update", { name: "a", zone: "east\u001b[2J" }, "not a zone"],
  ["join", { name: "a", address: "a:1", diskId: "x" }, "32 hex digits"],
  ["bootstrap", { policy: { targetVoters: 0 } }, "target_voters"],
  ["policy", { policy: { targetVoters: 10 } }, "target_voters"],
  ["policy", { policy: { promotion: 0 } }, "automatic or manual"],
  ["policy", { policy: { join: 9 } }, "open, held or off"],
  ["policy", { policy: { replaceFailedAfter: durationFromMs(9999) } }, "replace_failed_after"],
  ["policy", { policy: { replaceFailedAfter: durationFromMs(-60_000) } }, "replace_failed_after"],
  ["policy", { policy: { maxLeaseTtl: durationFromMs(999) } }, "max_lease_ttl"],
  ["policy", { policy: { maxLeaseTtl: durationFromMs(24 * 3_600_000 + 1) } }, "max_lease_ttl"],
  ["policy", { policy: { maxKeys: 0 } }, "max_keys"],
  ["policy", { policy: { preferredLeaderZone: "z".repeat(64) } }, "not a zone"],
])("bad input %# to %s gets one short line that names the cause", (kind, fields, cause) => {
  const refusal = parse(kind, fields);
  expect(show(refusal)).toBe("INVALID_REQUEST");
  expect(refusal.message).toContain(cause);
  expect(refusal.message).toMatch(/^\P{C}{1,200}$/u);
});

test.each([0, 10_000])("the limits of a policy are allowed, and replace_failed_after of %i ms", (ms) => {
  const policy = { targetVoters: 9, replaceFailedAfter: durationFromMs(ms), maxLeaseTtl: durationFromMs(86_400_000) };
  expect(parse("policy", { policy }).request.policy).toMatchObject(policy);
});

test("an idempotency key is at most 256 bytes", () => {
  expect(parse("transfer", { idempotencyKey: "k".repeat(256) }).kind).toBe("transfer");
  expect(show(parse("transfer", { idempotencyKey: "k".repeat(257) }))).toBe("LIMIT_EXCEEDED");
});

test("a fingerprint covers the command and its arguments, but not their spelling, the key or a dry run", () => {
  const of = (kind, fields) => fingerprintOf(parse(kind, { name: "a", ...fields }));
  expect(of("remove", { name: " A", idempotencyKey: "k", dryRun: true })).toBe(of("remove"));
  const variants = [{}, { name: "b" }, { belowTarget: true }, { expectedVersion: 0n }];
  expect(new Set([of("demote"), ...variants.map((fields) => of("remove", fields))]).size).toBe(5);
});

test("a command's target is the member that it is about", () => {
  const commands = [parse("replace", { oldName: "a", newName: "b" }), parse("promote", { name: "b" }), parse("policy")];
  expect(commands.map(targetOf)).toEqual(["a", "b", ""]);
});
