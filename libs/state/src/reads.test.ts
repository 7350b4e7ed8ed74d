import { EventKind } from "@quorate/api/v1/ownership";
import { describe, expect, test } from "vitest";
import { emit } from "./events.ts";
import { answerQueries, eventsAfter, limits, listKeys, listLeases } from "./index.ts";
import { acquire, advance, assign, forget, Machine, reasonOf, release, transfer } from "./testing/machine.ts";

test("a query finds a key or a lease, each in its own space of names", () => {
  const machine = new Machine();
  machine.run(assign("same"));
  const ask = (kind, value) => answerQueries(machine.state, [{ kind: { case: kind, value } }])[0];
  expect(ask("key", "same").ownership.epoch).toBe(1n);
  expect(ask("lease", "same")).toMatchObject({ lease: undefined, refusal: undefined });
  expect(reasonOf(ask("key", ""))).toBe("INVALID_REQUEST");
});

describe("a listing", () => {
  test("is by prefix and in pages, and goes on when the next row has been forgotten", () => {
    const machine = new Machine();
    for (const key of ["b/4", "a", "b/2", "c", "b/1", "b/5", "b/3", "b"]) machine.run(assign(key));
    const page = (pageToken) => listKeys(machine.state, { prefix: "b/", pageSize: 2, pageToken });
    const first = page("");
    machine.run(forget("b/3"));
    const second = page(first.nextPageToken);
    expect([...first.ownerships, ...second.ownerships].map(({ key }) => key)).toEqual(["b/1", "b/2", "b/4", "b/5"]);
    expect([first.revision, second.nextPageToken]).toEqual([8n, ""]);
    expect(page("a").ownerships).toEqual(first.ownerships);
  });

  test.each([0, 5000])("has at most 1,000 rows when %i are asked for", (pageSize) => {
    const machine = new Machine();
    machine.batch({ commands: Array.from({ length: 1001 }, (_, at) => acquire(`l${at}`, "x")) });
    const { leases, nextPageToken } = listLeases(machine.state, { prefix: "", pageSize, pageToken: "" });
    expect([leases.length, nextPageToken]).toEqual([1000, "l999"]);
  });
});

describe("a watch", () => {
  test("sees each change under its prefix, from any revision", () => {
    const machine = new Machine();
    const commands = [assign("p/k"), transfer("p/k", "b"), advance("p/k"), forget("p/k"), acquire("p/l", "x")];
    for (const command of [...commands, release("p/l", 4n), acquire("p/l", "x")]) machine.run(command);
    machine.expire("p/l", machine.index);
    machine.run(assign("elsewhere"));
    const { events, revision } = eventsAfter(machine.state, 0n, "p/");
    expect(events.map((event) => `${event.revision} ${EventKind[event.kind]}`).join(", ")).toBe(
      "1 ASSIGNED, 2 TRANSFERRED, 3 ADVANCED, 4 FORGOTTEN, 5 ACQUIRED, 6 RELEASED, 7 ACQUIRED, 8 EXPIRED",
    );
    expect(revision).toBe(9n);
    expect(eventsAfter(machine.state, 6n, "p/").events).toEqual(events.slice(6));
    expect(eventsAfter(machine.state, 9n, "")).toMatchObject({ events: [], revision: 9n });
  });

  test("gets fewer events in a page when they are large", () => {
    const { state } = new Machine();
    for (let count = 0; count < 1000; count++) emit(state, EventKind.ADVANCED, { key: "k".repeat(512) });
    const { events, revision } = eventsAfter(state, 0n, "");
    expect(events.length).toBeLessThan(512);
    expect(revision).toBe(events.at(-1).revision);
  });

  test("resumes with no gap or repeat from the oldest revision kept, and is told of an older one", () => {
    const { state } = new Machine();
    for (let count = 0; count < limits.events + 10; count++) emit(state, EventKind.ADVANCED, { key: "k" });
    expect(reasonOf(eventsAfter(state, 9n, ""))).toBe("REVISION_COMPACTED");
    const first = eventsAfter(state, 10n, "");
    const revisions = [...first.events, ...eventsAfter(state, first.revision, "").events].map(
      (event) => event.revision,
    );
    expect(revisions).toEqual(Array.from({ length: 2 * limits.pageRows }, (_, at) => BigInt(11 + at)));
  });
});
