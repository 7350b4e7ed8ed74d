import { create, toBinary } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { QuerySchema, ResultSchema } from "@quorate/api/v1/ownership";
import { expect, test } from "vitest";
import { answerQueries } from "./index.ts";
import { acquire, Machine } from "./testing/machine.ts";

test("a lease's time left is rounded down, so that it can be sent when the leader's clock has a fraction", () => {
  const machine = new Machine().upgrade();
  machine.run(acquire("job", "a", 5000));
  const query = create(QuerySchema, { kind: { case: "lease", value: "job" }, detailed: true });
  const [result] = answerQueries(machine.state, [query], 1000 / 3);
  expect(durationMs(result.detailed.lease.remaining)).toBe(4666);
  expect(() => toBinary(ResultSchema, result)).not.toThrow();
});
