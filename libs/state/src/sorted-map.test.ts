import fc from "fast-check";
import { expect, test } from "vitest";
import { KeyLeaf } from "./key-leaf.ts";
import { SortedMap } from "./sorted-map.ts";

// Each step covers a run of keys, so that leaves split and empty.
const step = fc.record({
  action: fc.constantFrom("set", "set", "delete", "update", "freeze", "copy"),
  first: fc.nat(1500),
  count: fc.nat(900),
  stride: fc.constantFrom(1, 1, 7),
});

const sorted = (model) => [...model].sort(([a], [b]) => (a < b ? -1 : 1));

const text = (values) => values.map(({ key, home, epoch }) => `${key} ${home} ${epoch}`).join();
const valuesOf = (entries) => [...entries].map(([, value]) => value);
const raised = (value) => ({ ...value, epoch: value.epoch + 2n ** 59n });

test.each([
  ["plain leaves", undefined],
  ["leaves of keys", () => new KeyLeaf()],
])("a sorted map with %s agrees with a plain one, and what was frozen or copied stays as it was", (_, newLeaf) => {
  const property = fc.property(fc.array(step, { minLength: 5, maxLength: 12 }), (steps) => {
    let map = new SortedMap(newLeaf);
    const model = new Map();
    const frozen = [];
    for (const [serial, { action, first, count, stride }] of steps.entries()) {
      const keys = Array.from({ length: count }, (_, at) => String((first + at * stride) % 2000).padStart(4, "0"));
      const rowOf = (key) => ({ key, home: `n${serial}`, epoch: BigInt(key) });
      if (action === "set") for (const key of keys) for (const each of [map, model]) each.set(key, rowOf(key));
      if (action === "delete") for (const key of keys) for (const each of [map, model]) each.delete(key);
      if (action === "freeze") frozen.push([map.freeze(), valuesOf(sorted(model))]);
      if (action === "copy") {
        const original = map;
        map = map.copy();
        frozen.push([{ [Symbol.iterator]: () => original.freeze() }, valuesOf(sorted(model))]);
      }
      if (action === "update") {
        map.update(raised);
        for (const [key, value] of model) model.set(key, raised(value));
      }
      const from = String(first).padStart(4, "0");
      expect(map.size).toBe(model.size);
      expect(text(keys.map((key) => map.get(key) ?? {}))).toBe(text(keys.map((key) => model.get(key) ?? {})));
      expect(text(valuesOf(map.from(from)))).toBe(text(valuesOf(sorted(model).filter(([key]) => key >= from))));
    }
    expect([...map.from("")].map(([key]) => key).join()).toBe([...model.keys()].sort().join());
    for (const [runs, values] of frozen) expect(text([...runs].flat())).toBe(text(values));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("the few keys that outlive their neighbours come to share leaves", () => {
  const map = new SortedMap();
  const keys = Array.from({ length: 25_600 }, (_, at) => String(at).padStart(5, "0"));
  for (const key of keys) map.set(key, key);
  for (const key of keys) if (Number(key) % 256 !== 0) map.delete(key);
  expect([...map.freeze()].map(({ length }) => length)).toEqual([100]);
});
