import { create } from "@bufbuild/protobuf";
import { GetStatusResponseSchema } from "@quorate/api/v1/membership";
import { Health, Role } from "@quorate/api/v1/roster";
import { expect, it } from "vitest";
import { renderStatus } from "./render-status.ts";

function staleStatus(term) {
  const members = [{ name: "n1", role: Role.VOTER, health: Health.UNREACHABLE, address: "a:1" }];
  const status = { stale: true, quorumLost: true, term, members, policy: { maxBytes: 1024n } };
  return renderStatus(create(GetStatusResponseSchema, status)).join("\n");
}

it("does not show an empty cluster when no node answers", () => {
  const text = staleStatus(0n);
  expect(text).toMatch(/^Leader +unknown$/m);
  expect(text).not.toMatch(/^Data/m);
  expect(text).toMatch(/^n1 +voter +unreachable +- +- /m);
});

it("shows the counts that a node without a quorum reports", () => {
  const text = staleStatus(3n);
  expect(text).toMatch(/^Leader +none, term 3$/m);
  expect(text).toMatch(/^Data +0 B/m);
  expect(text).toMatch(/^n1 +voter +unreachable +0 +0 /m);
});
