import { create, toBinary } from "@bufbuild/protobuf";
import { BatchSchema } from "@quorate/api/storage/v1/log";
import { CommandSchema } from "@quorate/api/v1/ownership";
import { describe, expect, test, vi } from "vitest";
import { admitBatch } from "../index.ts";
import { advance, assign, forget, Machine, reasonOf } from "../testing/machine.ts";
import { checkCommand, checkRequest, operations } from "./index.ts";

// A command, a query and a field pose as newer than they are, so that the gates have something to hold back.
vi.mock("./keys.ts", async (original) => {
  const keys = await original();
  return {
    ...keys,
    forgetKey: { ...keys.forgetKey, version: 2 },
    checkKey: { ...keys.checkKey, version: 2 },
    advanceKey: { ...keys.advanceKey, fields: { ...keys.advanceKey.fields, expectedEpoch: 2 } },
  };
});

const encode = (...commands) => toBinary(BatchSchema, create(BatchSchema, { commands }));

describe.each([
  ["command", forget("k"), "ForgetKey needs cluster version 2, and the cluster is at 1"],
  ["field", advance("k", 0n), "AdvanceKey with expected_epoch needs cluster version 2"],
])("a %s of version 2", (_, command, message) => {
  test("is refused by the authority until then", () => {
    const [before, after] = [1, 2].map((version) => checkCommand(create(CommandSchema, command), version));
    expect([reasonOf(before), before.retryable, after]).toEqual(["UPGRADE_NEEDED", false, undefined]);
    expect(before.message).toContain(message);
  });

  test("is kept out of the log by the leader until then", () => {
    const batch = encode(assign("k"), command);
    expect(reasonOf(admitBatch(batch, 1))).toBe("UPGRADE_NEEDED");
    expect(admitBatch(batch, 2)).toBe(batch);
  });
});

test("a query of version 2 is refused until then", () => {
  const request = create(operations.checkKey.method.input, { key: "k" });
  const refusals = [1, 2].map((version) => reasonOf(checkRequest(operations.checkKey, request, version)));
  expect(refusals).toEqual(["UPGRADE_NEEDED", undefined]);
});

test("an old command that leaves its new field out passes at version 1", () => {
  const batch = encode(advance("k"));
  expect(checkCommand(create(CommandSchema, advance("k")), 1)).toBeUndefined();
  expect(admitBatch(batch, 1)).toBe(batch);
});

test("a log of version 1 is read as if the new command and field did not exist", () => {
  const commands = [assign("k"), advance("k", 999n), forget("k")];
  const reasons = (machine) => machine.batch({ commands }).map(reasonOf);
  expect(reasons(new Machine())).toEqual([undefined, undefined, "INVALID_REQUEST"]);
  expect(reasons(new Machine().upgrade())).toEqual([undefined, "STALE_EPOCH", undefined]);
});
