import { expect, test } from "vitest";
import { reviewBootstrap } from "./bootstrap.ts";
import { statusOf } from "./index.ts";
import { decide, parse, profile, show, situation } from "./testing/situation.ts";

const policy = { maxBytes: 4096n };

test("max_bytes is set and audited from cluster version 2, and needs the upgrade before", () => {
  expect(decide(situation("a"), "policy", { policy })).toMatchObject({ roster: { policy }, detail: "max_bytes=4096" });
  expect(show(decide(situation("a", { clusterVersion: 0 }), "policy", { policy }))).toBe("UPGRADE_NEEDED");
});

test("a bootstrap takes max_bytes, unless the founder is too old for it", () => {
  const found = (maxClusterVersion) =>
    reviewBootstrap(
      new Map([["a:7000", { ...profile("a"), maxClusterVersion }]]),
      parse("bootstrap", { policy }).request,
    );
  expect(found(2).step).toMatchObject({ roster: { policy }, detail: "max_bytes=4096" });
  expect(show(found(0))).toBe("UPGRADE_NEEDED");
});

test.each([0n, 2n ** 40n + 1n])("a max_bytes of %s is invalid", (maxBytes) => {
  expect(parse("policy", { policy: { maxBytes } }).message).toBe("max_bytes must be from 1 byte to 1 TiB");
});

test.each([
  [899n, 0],
  [900n, 1],
])("a status with %s of 1000 bytes used has %i warnings", (usedBytes, warnings) => {
  const status = statusOf(situation("a", { policy: { maxBytes: 1000n }, usedBytes }).view);
  expect([status.usedBytes, status.warnings.length]).toEqual([usedBytes, warnings]);
});
