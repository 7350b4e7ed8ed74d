import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parseTransaction } from "./transaction-file.ts";

const put = (fields: string): string => `{"operations": [{"putRecord": {"name": "a", ${fields}}}]}`;

it("reads the example in the reference", () => {
  const page = readFileSync(new URL("../../../docs/cli.md", import.meta.url), "utf8");
  const { conditions, operations } = parseTransaction(/```json\n(.*?)```/s.exec(page)[1], "t.json");
  expect(conditions[0]).toMatchObject({ subject: { case: "lease", value: "job" }, epoch: 41n });
  expect(operations.map(({ kind }) => kind.case)).toEqual(["putRecord", "acquire", "release"]);
});

it.each([
  ['"text": "é"', [0xc3, 0xa9]],
  ['"text": ""', []],
  ['"value": "/wA="', [0xff, 0]],
])("takes %s for a value", (fields, bytes) => {
  expect([...parseTransaction(put(fields), "t.json").operations[0].kind.value.value]).toEqual(bytes);
});

it.each([
  ["", "t.json is empty"],
  ["[]", 't.json: expected {"conditions"'],
  ["{}", "nothing to check or do"],
  ['{"operations": [\n{},\n]}', "t.json, line 3: not JSON: a trailing comma"],
  ['{"conditions": [],\n"conditions": []}', 'line 2: "conditions" is given twice'],
  ['{"conditions": [{"key": "a", "epoch": 9007199254740993}]}', "put it in quotes"],
  ['{"condition": []}', "the keys here are conditions, operations"],
  ['{"conditions": {}}', '"conditions" must be a list'],
  ['{"conditions": [{"record": "a", "version": 1}]}', 'condition 0: key "version" is unknown: the keys here are key,'],
  ['{"operations": [{"put": {}}]}', 'operation 0: key "put" is unknown: the keys here are assign,'],
  ['{"operations": [{"acquire": {"ttl": "5m"}}]}', 'give seconds, such as "90s"'],
  [put('"value": "hello"'), 'operation 0: "value" is not base64: give plain text as "text"'],
  ['{"operations": [null]}', "operation 0: expected an object"],
  [put('"text": 12'), "must be a string"],
  [put('"text": "a", "value": "YQ=="'), "not both"],
  [put('"expectedVersion": -1'), '"expected_version"'],
  ["[".repeat(100_000), "nested too deeply"],
])("says what is wrong with bad file %#", (text, cause) => {
  expect(() => parseTransaction(text, "t.json")).toThrow(cause);
});
