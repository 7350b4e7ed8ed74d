import { expect, it } from "vitest";
import { formatReport, parseReport } from "./report.ts";

const report = {
  name: "a",
  disk: "d",
  standing: "member",
  clusterId: "c",
  generation: "18446744073709551615",
  lastTerm: 2,
  lastIndex: 9,
  commitIndex: 8,
  voterSets: [["a"]],
  members: [{ name: "a", address: "h:1", disk: "d", voter: true, keys: 3 }],
};

it("reads back what it wrote", () => {
  expect(parseReport(formatReport(report), "a.json")).toEqual({ format: 1, ...report });
});

it.each([
  ["", /a\.json is not a report.*empty/],
  ["name: a", /not JSON/],
  ["null", /not a JSON object/],
  ['{"format": 2}', /has format 2.*newer Quorate/],
  [formatReport({ ...report, lastIndex: "9" }), /"lastIndex" is missing or malformed/],
])("refuses anything else with the cause (%#)", (text, message) => {
  expect(() => parseReport(text, "a.json")).toThrow(message);
});
