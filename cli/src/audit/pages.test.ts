import { expect, test } from "vitest";
import { pages } from "./pages.ts";

test("a listing stays with its history if the sink switches between two pages", async () => {
  let followed = "old";
  const listRecords = async ({ clusterId, pageToken }) => ({
    records: [],
    clusterId: clusterId || followed,
    nextPageToken: pageToken ? "" : "next",
  });
  const read = [];
  for await (const { clusterId } of pages({ audit: { listRecords } }, {})) {
    read.push(clusterId);
    followed = "new";
  }
  expect(read).toEqual(["old", "old"]);
});
