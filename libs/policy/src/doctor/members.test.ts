import { create } from "@bufbuild/protobuf";
import { GetStatusResponseSchema } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, test } from "vitest";
import { examineMembers } from "./members.ts";

test("a member that a recovery left out is to be removed, and never started", () => {
  const left = { name: "n1", role: Role.LEARNER, health: Health.UNREACHABLE, problem: "left out", keys: 1n };
  const findings = examineMembers(create(GetStatusResponseSchema, { leader: "n2", members: [left] }), new Map());
  expect(findings).toMatchObject([{ message: "left out", command: "quorate member remove n1 --keys-to n2" }]);
  expect(examineMembers(create(GetStatusResponseSchema, { stale: true, members: [left] }), new Map())).toEqual([]);
});
