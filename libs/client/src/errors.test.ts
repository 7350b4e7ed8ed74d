import { expect, test } from "vitest";
import { outcomeUnknown, QuorateError } from "./errors.ts";

test("an unknown outcome gives one piece of advice, which suits a call with no key", () => {
  const answer = new QuorateError("OUTCOME_UNKNOWN", "it may yet commit: retry with the same idempotency key");
  expect(outcomeUnknown(answer).message).toBe(
    "the change may or may not have committed (it may yet commit): read the state to find out",
  );
});
