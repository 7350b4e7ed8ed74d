import { create } from "@bufbuild/protobuf";
import { RecordSchema } from "@quorate/api/v1/audit";
import { expect, test } from "vitest";
import { parseTime } from "./filter.ts";
import { csvLine } from "./format.ts";

test.each([
  ["admin", '"admin"'],
  ['=HYPERLINK("x")', `"'=HYPERLINK(""x"")"`],
  ["  @SUM(1)", `"'  @SUM(1)"`],
  ["-1+1", `"'-1+1"`],
  ["007", `"'007"`],
  ["1-2", `"'1-2"`],
  ["a,b\r\n=1", '"a,b\\u000d\\u000a=1"'],
  ["\t=1", '"\\u0009=1"'],
])("the actor %j stays text in a spreadsheet", (actor, cell) => {
  expect(csvLine(create(RecordSchema, { actor }))).toContain(`0,,${cell},"",`);
});

test("a time is UTC unless it has an offset, and an impossible one is refused", () => {
  const noon = Date.UTC(2026, 2, 1, 12);
  for (const text of ["2026-03-01T12:00:00Z", " 2026-03-01 12:00", "2026-03-01t14:00:00.000+02:00"]) {
    expect(parseTime(text)).toBe(noon);
  }
  expect(Math.round((Date.now() - parseTime("90d")) / 86_400_000)).toBe(90);
  for (const text of ["", "5", "2026-02-30", "2026-13-01", "03/01/2026", "2026-03-01T25:00"]) {
    expect(() => parseTime(text), text).toThrow("Give a date");
  }
});
