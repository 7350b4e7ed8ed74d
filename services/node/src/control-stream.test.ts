import { PassThrough } from "node:stream";
import { create } from "@bufbuild/protobuf";
import { AnswerSchema, CallSchema } from "@quorate/api/internal/v1/control";
import { Reason } from "@quorate/api/v1/errors";
import { expect, it } from "vitest";
import { ControlStream, maxCallsInFlight } from "./control-stream.ts";

/** A stream to a node that answers a call when the test says so. */
function open() {
  const pending = new Map();
  const listeners = new Set<(notice) => void>();
  const stream = new ControlStream({
    call: ({ id }) => new Promise((resolve) => pending.set(Number(id), () => resolve(create(AnswerSchema, { id })))),
    subscribe(listener) {
      listeners.add(listener);
      listener({ term: 1n });
      return () => listeners.delete(listener);
    },
  });
  const requests = new PassThrough({ objectMode: true });
  const outgoing = stream.outgoing(() => {});
  let ids = 0n;
  return {
    pending,
    listeners,
    requests,
    served: stream.serve(requests),
    send: (count, kind = {}) =>
      requests.write({ calls: Array.from({ length: count }, () => create(CallSchema, { id: ++ids, kind })) }),
    next: async () => (await outgoing.next()).value,
  };
}

it("sends a notice first, and then only the newest", async () => {
  const { next, listeners } = open();
  expect((await next()).notice.term).toBe(1n);
  for (const term of [2n, 3n]) for (const listener of listeners) listener({ term });
  expect(await next()).toEqual({ answers: [], notice: { term: 3n } });
});

it("runs calls at once, and batches the answers that are ready", async () => {
  const { send, next, pending } = open();
  await next();
  send(3);
  await expect.poll(() => pending.size).toBe(3);
  pending.get(3)();
  pending.get(2)();
  expect((await next()).answers.map(({ id }) => id)).toEqual([3n, 2n]);
});

it("refuses calls past its bound, and takes more once some are answered", async () => {
  const { send, next, pending } = open();
  await next();
  send(maxCallsInFlight + 1);
  expect((await next()).answers).toMatchObject([{ kind: { value: { reason: Reason.OVERLOADED, retryable: true } } }]);
  pending.get(1)();
  await next();
  send(1);
  await expect.poll(() => pending.size).toBe(maxCallsInFlight + 1);
});

it("bounds the bytes of writes in flight", async () => {
  const { send, next, pending } = open();
  await next();
  send(65, { case: "write", value: new Uint8Array(1024 * 1024) });
  expect((await next()).answers).toMatchObject([{ id: 65n, kind: { case: "refusal" } }]);
  expect(pending.size).toBe(64);
});

it("cuts off an authority that keeps calling and never reads", async () => {
  const { send, served, listeners, pending } = open();
  for (let round = 0; round < 5; round++) send(maxCallsInFlight);
  await served;
  expect([pending.size, listeners.size]).toEqual([maxCallsInFlight, 0]);
});

it("ends when the authority leaves", async () => {
  const { requests, next, listeners } = open();
  await next();
  requests.destroy(new Error("reset"));
  expect(await next()).toBeUndefined();
  expect(listeners.size).toBe(0);
});
