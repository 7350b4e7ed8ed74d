import { create } from "@bufbuild/protobuf";
import { RecordSchema } from "@quorate/api/v1/audit";
import { Outcome } from "@quorate/api/v1/membership";
import { expect, onTestFailed, test } from "vitest";
import { checkHistory, checkKeys, checkOrders } from "./checks.ts";
import { runFaults } from "./run.ts";

test("kills, pauses and partitions during roster churn lose nothing", { timeout: 180_000 }, async () => {
  const report = await runFaults(
    "1",
    ({ seconds, faults, changes }) => seconds > 100 || (seconds > 20 && faults.total >= 5 && changes.total >= 5),
  );
  onTestFailed(() => console.error(report.journal.slice(-200).join("\n")));
  expect(report.problems).toEqual([]);
  expect(report.faults.total).toBeGreaterThanOrEqual(5);
  expect(report.changes.total).toBeGreaterThanOrEqual(5);
  expect(report.writes.counts.get("acknowledged")).toBeGreaterThan(0);
  expect(report.leases.counts.get("held")).toBeGreaterThan(0);
});

test("the checks notice a lost change, a refused one that appears, a gap and a repeat", () => {
  const facts = { term: 1n, index: 1n, oldVoters: ["a"], newVoters: ["a"] };
  const record = create(RecordSchema, { ...facts, sequence: 1n, command: "add", result: "committed", traceId: "t" });
  const order = { command: "add", traceId: "t", answer: "acknowledged" };
  const acknowledged = { ...order, receipt: { ...facts, outcome: Outcome.COMMITTED } };

  expect([...checkOrders([acknowledged], [record]), ...checkHistory([record], ["a"])]).toEqual([]);
  expect([...checkOrders([acknowledged], [])].join()).toMatch(/not in the history/);
  expect([...checkOrders([{ ...order, answer: "refused" }], [record])].join()).toMatch(/reported as not committed/);
  expect([...checkOrders([acknowledged], [record, record])].join()).toMatch(/2 times/);
  expect([...checkHistory([record, { ...record, sequence: 3n, index: 2n }], ["a"])].join()).toMatch(/where 2 belongs/);
  expect([...checkHistory([record], ["b"])].join()).toMatch(/the cluster has b/);
});

test("the checks notice a key that is lost, fallen, orphaned or refused", () => {
  const check = (exists, keys) => [...checkKeys(new Map([["k", { exists, epoch: 2n }]]), keys, ["a"])].join();
  const key = { key: "k", home: "a", epoch: 2n };

  expect(check("yes", [key])).toBe("");
  expect(check("yes", [])).toMatch(/lost/);
  expect(check("yes", [{ ...key, epoch: 1n }])).toMatch(/fell/);
  expect(check("yes", [{ ...key, home: "b" }])).toMatch(/no member/);
  expect(check("no", [key])).toMatch(/refused/);
});
