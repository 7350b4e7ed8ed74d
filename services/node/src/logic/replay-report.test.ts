import { expect, test } from "vitest";
import { ReplayReport } from "./replay-report.ts";

const ack = (index, accepted = true) => ({ to: "n1", message: { kind: "ack", accepted, index } });

/** Runs `during` while the node replays its log, and returns the corrections that two turns then send. */
function correctionsAfter(during) {
  let replaying = true;
  const report = new ReplayReport(() => replaying);
  expect(report.mark(ack(1)).message.replaying).toBe(true);
  during(report);
  expect(report.takeCorrection()).toBeUndefined();
  replaying = false;
  return [report.takeCorrection(), report.takeCorrection()].filter(Boolean);
}

test("the newest acceptance is sent once more, unmarked, when the replay ends", () => {
  expect(correctionsAfter((report) => report.mark(ack(2)))).toEqual([ack(2)]);
});

test.each([
  ["a rejection", (report) => report.mark(ack(2, false))],
  ["a new identity", (report) => report.forget()],
])("an acceptance is not repeated after %s", (_, during) => {
  expect(correctionsAfter(during)).toEqual([]);
});
