import { create, toBinary } from "@bufbuild/protobuf";
import { ChangeSchema } from "@quorate/api/storage/v1/log";
import { expect, test } from "vitest";
import { checkTokens, limits, toPages } from "./index.ts";
import { findUnknown } from "./known-fields.ts";
import { Machine, reasonOf, restored } from "./testing/machine.ts";

const creation = (name, sha256 = `hash of ${name}`) => ({
  command: "create-token",
  newToken: { token: { name, scopes: ["ownership:read"] }, sha256 },
});
const revocation = (name) => ({ command: "revoke-token", revokedToken: name });
const check = ({ state }, fields) => reasonOf(checkTokens(state, create(ChangeSchema, fields)));

test("a token notes its creator and its time, and moves the list's index and not the roster", () => {
  const machine = new Machine().upgrade();
  const { state } = machine;
  const { roster } = state;
  machine.change(creation("app"));
  expect(state.tokens.get("app").token).toMatchObject({ creator: "admin", created: { seconds: 1_700_000_000n } });
  machine.change({ command: "policy" });
  expect(state.tokensIndex).toBe(machine.index - 1n);
  expect(restored(toPages(state, 1))).toMatchObject({ tokens: state.tokens, tokensIndex: state.tokensIndex });
  machine.change(revocation("app"));
  expect([state.tokens.size, state.tokensIndex, state.roster]).toEqual([0, machine.index, roster]);
});

test("a repeated entry neither brings a token back nor revokes its namesake", () => {
  const machine = new Machine().upgrade();
  const keyed = (fields, idempotencyKey) => ({ ...fields, origin: { actor: "admin", idempotencyKey } });
  const [created, revoked] = [keyed(creation("app"), "1"), keyed(revocation("app"), "2")];
  for (const change of [created, revoked, creation("app", "second"), created, revoked]) machine.change(change);
  expect(machine.state.tokens.get("app").sha256).toBe("second");
});

test("a name and a secret each belong to one token, and only a token that exists is revoked", () => {
  const machine = new Machine().upgrade();
  machine.change(creation("app"));
  const changes = [creation("app", "new"), creation("new", "hash of app"), revocation("new"), creation("new")];
  const reasons = changes.map((change) => check(machine, change));
  expect(reasons).toEqual(["DUPLICATE_TOKEN", "DUPLICATE_TOKEN", "UNKNOWN_TOKEN", undefined]);
});

test("at the limit a token can still be revoked, which makes room", () => {
  const machine = new Machine().upgrade();
  for (let count = 0; count < limits.tokens; count++) machine.change(creation(`t${count}`));
  expect([check(machine, creation("more")), check(machine, revocation("t0"))]).toEqual(["LIMIT_EXCEEDED", undefined]);
  machine.change(revocation("t0"));
  expect(check(machine, creation("more"))).toBeUndefined();
});

test.each([creation("app"), revocation("app")])("$command is unknown at cluster version 1", (fields) => {
  expect(findUnknown(ChangeSchema, toBinary(ChangeSchema, create(ChangeSchema, fields)), 1)?.version).toBe(2);
});
