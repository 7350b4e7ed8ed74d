import { limits, toPages } from "@quorate/state";
import { assign, Machine } from "@quorate/state/testing/machine";
import { expect, test } from "vitest";
import { buildRelease } from "../../released/build.ts";
import { importReleased } from "../../released/internals.ts";

test("moving more keys than the history has events gives the state that the release reaches", async () => {
  const released = await importReleased(buildRelease(), 'export { apply, emptyState, toPages } from "@quorate/state";');
  const machine = new Machine();
  for (let from = 0; from < 1.2 * limits.events; from += 1000) {
    const commands = Array.from({ length: 1000 }, (_, at) => assign(`k${from + at}`, at % 10 === 0 ? "a" : "c"));
    const sequence = BigInt(from + 1);
    machine.batch({ session: { id: "s", sequence, floor: sequence }, commands });
  }
  const removal = { command: "remove", target: "c", heir: "b", roster: machine.rosterOf("ab") };
  machine.joint(removal);
  machine.change(removal);

  const state = released.emptyState();
  for (const entry of machine.log) released.apply(state, entry);
  expect(machine.state.keysByHome).toEqual(state.keysByHome);
  const bytesOf = (pages) => Buffer.concat([...pages]);
  expect(bytesOf(toPages(machine.state, 1000)).equals(bytesOf(released.toPages(state, 1000)))).toBe(true);
});
