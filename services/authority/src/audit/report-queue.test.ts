import { clock, random } from "@quorate/runtime";
import { expect, test } from "vitest";
import { ReportQueue } from "./report-queue.ts";

const ports = { clock, random, log: { warn() {} } };
const denial = { actor: "reader", command: "add", result: "denied" };

/** What the sink gets of these reports, all made before it takes any. */
async function delivered(reports, world = ports) {
  const batches = [];
  const queue = new ReportQueue({ report: async ({ records }) => void batches.push(records) }, world);
  for (const report of reports) queue.add(report);
  await queue.close();
  expect(Math.max(...batches.map(({ length }) => length))).toBeLessThanOrEqual(2000);
  return batches.flat();
}

const times = (count, report) => Array.from({ length: count }, (_, n) => ({ ...denial, ...report(n) }));
const accounted = (records) => records.reduce((sum, { detail }) => sum + (Number.parseInt(detail, 10) || 1), 0);

test("a batch is sent again under the same ID if the sink fails", async () => {
  const attempts = [];
  async function report(request) {
    if (attempts.push(request) === 1) throw new Error("the answer was lost");
  }
  const queue = new ReportQueue({ report }, ports);
  queue.add(denial);
  await expect.poll(() => attempts, { timeout: 10_000 }).toHaveLength(1);
  queue.add(denial);
  await expect.poll(() => attempts, { timeout: 10_000 }).toHaveLength(3);
  expect(attempts[1]).toEqual(attempts[0]);
  expect(attempts[2].id).not.toBe(attempts[0].id);
  await expect.poll(() => queue.waiting).toBe(0);
});

test("a flood is summed up, and costs no report of another result, actor or address", async () => {
  const flood = times(5000, (n) => ({
    actor: "anonymous",
    origin: "10.0.0.1",
    command: `c${n % 2}`,
    detail: "no token",
  }));
  const others = [denial, { ...denial, result: "refused" }, { ...denial, actor: "anonymous", origin: "10.0.0.2" }];
  const records = await delivered([...flood, ...others]);
  expect(records.filter(({ command }) => command === "add")).toHaveLength(3);
  expect(records).toHaveLength(104);
  expect(records).toContainEqual(
    expect.objectContaining({ actor: "anonymous", command: "", detail: "4900 more: no token" }),
  );
  expect(records.flatMap(Object.values).join()).not.toContain("10.0.0");
});

test("one actor's flood from many addresses leaves room for another actor", async () => {
  const records = await delivered([...times(5000, (n) => ({ actor: "anonymous", origin: `host${n}` })), denial]);
  expect(records).toContainEqual(expect.objectContaining({ ...denial, detail: "" }));
  expect([records.length, accounted(records)]).toEqual([252, 5001]);
});

test("what not even a sum has room for is counted as dropped, and costs no refusal", async () => {
  const records = await delivered([...times(2234, (n) => ({ actor: `a${n}` })), { ...denial, result: "refused" }]);
  expect(records.slice(-2)).toMatchObject([
    { result: "dropped", detail: "234 denials were dropped" },
    { result: "refused" },
  ]);
  expect(accounted(records)).toBe(2235);
});

test("a source that floods gets single records again a minute later", async () => {
  let aheadMs = 0;
  function* reports() {
    yield* times(150, () => ({}));
    aheadMs = 60_000;
    yield { ...denial, command: "later" };
  }
  const records = await delivered(reports(), { ...ports, clock: { ...clock, now: () => clock.now() + aheadMs } });
  expect(records.slice(100)).toMatchObject([
    { command: "later", detail: "" },
    { command: "add", detail: "50 more" },
  ]);
});

test("closing gives up on a sink that never answers", async () => {
  let pending: AbortSignal | undefined;
  const report = (_, { signal }) => {
    pending = signal;
    return new Promise(() => {});
  };
  const queue = new ReportQueue({ report }, ports);
  queue.add(denial);
  await queue.close();
  expect(pending.aborted).toBe(true);
});
