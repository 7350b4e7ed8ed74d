import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { eventually } from "../harness/index.ts";
import { background, stillListening, untilOutput } from "./support.ts";

function startDemo() {
  const scratch = mkdtempSync(join(tmpdir(), "quorate-test-"));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  return { scratch, demo: background(["demo"], { env: { TMPDIR: scratch } }) };
}

it("tours a cluster of real processes, and leaves nothing behind", async () => {
  const { demo, scratch } = startDemo();
  const { status, stdout, stderr } = await demo;
  expect([status, stderr]).toEqual([0, ""]);
  expect(new Set(stdout.match(/pid \d+/g)).size).toBe(5);
  for (const part of [
    /3 voters \(target 3\)/,
    /error: PERMISSION_DENIED/,
    /error: BELOW_TARGET/,
    /lease renew nightly-report (\d+)\n.*\n.*nightly-report +worker-1 +\1 /,
    /voters +n1, n2, n3 -> n2, n3, n4/,
    /key get tenant\/acme\n.*\n.*tenant\/acme +n4 /,
    /A third worker joins.*\n\n.*\n\n( +partition \d moved from w[12] .* to w3 .*\n){2}\n/,
    /Kill w1.*\n\n( +partition \d moved from w1 .* to w[23] .*\n){2}\n/,
    /system:autopilot +promote/,
    /viewer +remove.*denied/,
    /policy\.review +authority .*█/,
    / n4 .*█/,
    / audit .*█/,
  ]) {
    expect(stdout).toMatch(part);
  }
  expect([await stillListening(stdout), readdirSync(scratch)]).toEqual([[], []]);
});

it("leaves nothing behind after Ctrl-C", async () => {
  const { demo, scratch } = startDemo();
  const stdout = await untilOutput(demo, "$ quorate bootstrap");
  demo.child.kill("SIGINT");
  expect(await demo).toMatchObject({ status: 130, stderr: "" });
  expect([await stillListening(stdout), readdirSync(scratch)]).toEqual([[], []]);
});

it("leaves no process behind after kill -9", async () => {
  const { demo } = startDemo();
  const stdout = await untilOutput(demo, "$ quorate bootstrap");
  expect(await stillListening(stdout)).toHaveLength(5);
  demo.child.kill("SIGKILL");
  await eventually(async () => expect(await stillListening(stdout)).toEqual([]));
});
