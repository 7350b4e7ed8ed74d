import { readFileSync } from "node:fs";
import { fromBinary } from "@bufbuild/protobuf";
import { EntrySchema } from "@quorate/api/storage/v1/log";
import { expect, test } from "vitest";
import { apply, emptyState } from "./index.ts";
import { dump, restored } from "./testing/machine.ts";

// Clusters hold data like this on their disks. Never regenerate it: a new format gets a new file.
const fixture = JSON.parse(readFileSync(new URL("testing/format-1.json", import.meta.url), "utf8"));
const { kept: retryResults, keptSize: retryResultCount, ...sameNames } = fixture.state;
const grants = sameNames.grants.map(([name, grant]) => [name, [grant]]);
const state1 = { ...sameNames, grants, retryResults, retryResultCount };
const bytes = (base64) => Buffer.from(base64, "base64");

test("a log of format 1 applies to the same state as when it was written", () => {
  const state = emptyState();
  for (const encoded of fixture.entries) {
    const entry = fromBinary(EntrySchema, bytes(encoded));
    apply(state, { ...entry, index: Number(entry.index), term: Number(entry.term) });
  }
  expect(dump(state)).toMatchObject(state1);
});

test("a snapshot of format 1 opens to the same state as when it was written", () => {
  expect(dump(restored(fixture.pages.map(bytes)))).toMatchObject(state1);
});
