import { create } from "@bufbuild/protobuf";
import { NoticeSchema } from "@quorate/api/internal/v1/control";
import { QuorateError } from "@quorate/client";
import { clock, random } from "@quorate/runtime";
import { expect, it } from "vitest";
import { joinCluster } from "./join.ts";

const application = { name: "b", address: "b:1", zone: "east", controlEndpoint: "http://b" };

function notice(identity = {}, member = undefined) {
  const members = member ? [{ ...application, disk: "disk", ...member }] : [];
  return create(NoticeSchema, { profile: { identity: { name: "b", disk: "disk", ...identity } }, roster: { members } });
}

/** Runs the loop against an authority that gives these refusals and then admits the node. */
async function join(notices, refusals = []) {
  const requests = [];
  const errors = [];
  await joinCluster(application, {
    clock,
    random,
    log: { debug() {}, info() {}, warn() {}, error: (_, message) => errors.push(message) },
    signal: new AbortController().signal,
    notice: () => notices[requests.length] ?? notices.at(-1),
    async join(request) {
      const refusal = refusals[requests.push(request) - 1];
      if (refusal) throw refusal;
      return {};
    },
  });
  return { requests, errors };
}

const unreachable = new QuorateError("AUTHORITY_UNREACHABLE", "no answer", { retryable: true });
const duplicate = new QuorateError("DUPLICATE_MEMBER", "run quorate member reseat b");

it("retries with one key until it is admitted", async () => {
  const { requests } = await join([notice()], [unreachable, new QuorateError("NOT_BOOTSTRAPPED", "not yet")]);
  expect(requests).toEqual([requests[0], requests[0], requests[0]]);
  expect(requests[0]).toMatchObject({ ...application, diskId: "disk", clusterId: "" });
});

it.each([
  ["is in the roster", notice({}, {})],
  ["was moved to another zone by hand", notice({}, { zone: "west" })],
  ["was removed", notice({ retired: true })],
  ["was superseded", notice({ supersededBy: 9n })],
  ["is recovering", notice({ recovery: {} })],
])("makes no call for a node that %s", async (_, current) => {
  expect((await join([current])).requests).toEqual([]);
});

it.each([{ address: "old:1" }, { disk: "another" }, { zone: "" }, { controlEndpoint: "" }])(
  "calls when the roster has %o",
  async (member) => {
    expect((await join([notice({}, member)])).requests).toHaveLength(1);
  },
);

it("stops once the node finds itself in the roster", async () => {
  expect((await join([notice(), notice({}, {})], [unreachable, unreachable])).requests).toHaveLength(1);
});

it("ends at a permanent refusal, and logs its message", async () => {
  const { requests, errors } = await join([notice()], [duplicate]);
  expect([requests.length, errors]).toEqual([1, ["cannot join: run quorate member reseat b"]]);
});

it("gives a moved member's old process a few chances to go", async () => {
  const moved = [notice({ clusterId: "c" }, { address: "old:1" })];
  const [admitted, refused] = await Promise.all([join(moved, [duplicate]), join(moved, Array(20).fill(duplicate))]);
  expect([admitted.requests.length, admitted.errors.length]).toEqual([2, 0]);
  expect([refused.requests.length, refused.errors.length]).toEqual([6, 1]);
});
