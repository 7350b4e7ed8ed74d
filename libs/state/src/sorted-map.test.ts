import fc from "fast-check";
import { expect, test } from "vitest";
import { SortedMap } from "./sorted-map.ts";

// Each step covers a run of keys, so that leaves split and empty.
const step = fc.record({
  action: fc.constantFrom("set", "set", "delete", "update", "freeze"),
  first: fc.nat(1500),
  count: fc.nat(900),
  stride: fc.constantFrom(1, 1, 7),
});

const sorted = (model) => [...model].sort(([a], [b]) => (a < b ? -1 : 1));

test("a sorted map agrees with a plain one, and what was frozen stays as it was", () => {
  const property = fc.property(fc.array(step, { minLength: 5, maxLength: 12 }), (steps) => {
    const map = new SortedMap();
    const model = new Map();
    const frozen = [];
    for (const [serial, { action, first, count, stride }] of steps.entries()) {
      const keys = Array.from({ length: count }, (_, at) => String((first + at * stride) % 2000).padStart(4, "0"));
      if (action === "set") for (const key of keys) for (const each of [map, model]) each.set(key, `${key}@${serial}`);
      if (action === "delete") for (const key of keys) for (const each of [map, model]) each.delete(key);
      if (action === "freeze") frozen.push([map.freeze(), sorted(model).map(([, value]) => value)]);
      if (action === "update") {
        map.update((value) => `${value}+`);
        for (const [key, value] of model) model.set(key, `${value}+`);
      }
      const from = String(first).padStart(4, "0");
      expect(map.size).toBe(model.size);
      expect(keys.map((key) => map.get(key)).join()).toBe(keys.map((key) => model.get(key)).join());
      expect([...map.from(from)].join()).toBe(String(sorted(model).filter(([key]) => key >= from)));
    }
    expect([...map.from("")].join()).toBe(sorted(model).join());
    for (const [runs, values] of frozen) expect(runs.flat().join()).toBe(values.join());
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
