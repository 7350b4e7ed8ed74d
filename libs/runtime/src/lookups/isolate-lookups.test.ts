import childProcess from "node:child_process";
import dns from "node:dns";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { isolateLookups } from "./isolate-lookups.ts";

vi.mock("node:child_process", async (original) => {
  const spawn = vi.fn((await original()).spawn);
  return { spawn, default: { spawn } };
});

const lookUp = (...request) => new Promise((resolve) => dns.lookup(...request, (...answer) => resolve(answer)));
const children = () => childProcess.spawn.mock.results.map(({ value }) => value);

function isolate() {
  childProcess.spawn.mockClear();
  const timers = new Set<() => void>();
  const clock = {
    now: () => 0,
    after(_, run) {
      timers.add(run);
      return () => timers.delete(run);
    },
  };
  const log = { warn: vi.fn() };
  onTestFinished(isolateLookups({ clock, log }));
  return { timers, log };
}

test("one child answers each form of the call as the system does", async () => {
  const forms = [[], [4], [{ all: true }], [{ family: 4, hints: dns.ADDRCONFIG }]];
  const ask = () => Promise.all(forms.map((form) => lookUp("localhost", ...form)));
  const expected = await ask();
  isolate();
  expect(await ask()).toEqual(expected);
  expect(children()).toHaveLength(1);
});

test("an IP address starts no child", async () => {
  isolate();
  expect([await lookUp("::1"), children()]).toEqual([[null, "::1", 6], []]);
});

test("an idle child ends, and the next lookup starts another", async () => {
  const { timers, log } = isolate();
  const answer = await lookUp("localhost");
  for (const run of timers) run();
  await once(children()[0], "exit");
  expect(await lookUp("localhost")).toEqual(answer);
  expect([children().length, log.warn.mock.calls]).toEqual([2, []]);
});

test("a child that is killed fails its lookups, and is replaced", async () => {
  isolate();
  const interrupted = lookUp("localhost");
  children()[0].kill("SIGKILL");
  expect((await interrupted)[0]).toMatchObject({ code: "EAI_AGAIN" });
  expect((await lookUp("localhost"))[0]).toBeNull();
});

test("names still resolve where no child can be started, with one warning", async () => {
  const expected = await lookUp("localhost");
  const { execPath } = process;
  onTestFinished(() => {
    process.execPath = execPath;
  });
  process.execPath = `${execPath}.missing`;
  const { log } = isolate();
  expect([await lookUp("localhost"), await lookUp("localhost")]).toEqual([expected, expected]);
  expect(log.warn).toHaveBeenCalledTimes(1);
});
