import { filterOf } from "@quorate/state";
import { expect, test } from "vitest";
import { History } from "./history.ts";

const events = (first, count) =>
  Array.from({ length: count }, (_, at) => ({
    revision: BigInt(first + at),
    kind: 1,
    ownership: { key: (first + at) % 2 ? "odd" : "even", home: "n1" },
  }));

const under = (prefix) => filterOf({ prefix, name: "", kinds: [] });

test("a read stops at a missing event, and goes on once it is added", () => {
  const history = new History(1e6);
  history.add([...events(250, 10), ...events(261, 3)]);
  expect(history.read(249n, under("odd"), 1e6)).toMatchObject({ events: { length: 5 }, revision: 259n });
  history.add(events(255, 7));
  expect(history.read(249n, under(""), 1e6).events).toEqual(events(250, 14));
});

test("a read stops at its limit of bytes, with at least one event", () => {
  const history = new History(1e6);
  history.add(events(1, 600));
  expect(history.read(0n, under("even"), 1)).toMatchObject({ events: [{ revision: 2n }], revision: 2n });
});

test("a full history drops what was read longest ago, whatever its revision", () => {
  const history = new History(80_000);
  for (const first of [1024, 2048, 256]) history.add(events(first, 256));
  expect([1024n, 2048n, 256n].map((revision) => history.has(revision))).toEqual([false, true, true]);
});
