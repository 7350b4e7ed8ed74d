import { Reason } from "@quorate/api/v1/errors";
import { Health } from "@quorate/api/v1/roster";
import { expect, test } from "vitest";
import { checkUpgrade, statusOf } from "./index.ts";
import { decide, show, situation } from "./testing/situation.ts";

const service = (role, maxClusterVersion, host = "10.0.0.1") => ({ role, host, maxClusterVersion });

/** Three voters and the learner `d`, each of which supports version 2 unless `highest` says otherwise. */
function fleet(highest = {}, services = [], clusterVersion = 0) {
  const progress = Object.fromEntries([..."abcd"].map((name) => [name, { maxClusterVersion: highest[name] ?? 2 }]));
  return situation("a b c +d", { clusterVersion, progress, services });
}

test("finishing raises the version and leaves the rest of the roster as it is", () => {
  const given = fleet();
  const roster = { ...given.roster, clusterVersion: 2 };
  expect(decide(given, "upgrade")).toEqual({ roster, detail: "cluster version 1 to 2" });
});

test("finishing again changes nothing, whoever is away", () => {
  expect(show(decide(fleet({ b: 0 }, [], 2), "upgrade"))).toBe("no change");
});

test("an older leader would raise the version unchecked, so the review refuses", () => {
  expect(decide(fleet({ a: 1, c: 1 }), "upgrade").message).toContain("while a, c run older software:");
});

test("a newer leader asks the members afresh, so the review leaves an old sighting to it", () => {
  expect(decide(fleet({ b: 1 }), "upgrade").roster.clusterVersion).toBe(2);
});

test.each([
  ["d runs older software", { d: 1 }, []],
  ["b does not answer", { b: 0 }, []],
  ["a, d run older software and b, c do not answer", { a: 1, b: 0, c: 0, d: 1 }, []],
  ["the audit sink at 10.0.0.1 runs older software", {}, [service("audit", 1), service("authority", 2)]],
  ["the authority at 10.0.0.1 runs older software", {}, [service("authority", 1), service("authority", 1)]],
  ["b, the authority at ::1 run older software", { b: 1 }, [service("authority", 1, "::1")]],
])("an upgrade waits while %s", (obstacles, highest, services) => {
  const { view } = fleet(highest, services);
  const message = expect.stringContaining(`cannot move to version 2 while ${obstacles}: `);
  expect(checkUpgrade(view, 2)).toMatchObject({ reason: Reason.UPGRADE_NEEDED, message });
  const warnings = [`an upgrade to cluster version 2 waits to be finished: ${obstacles}`];
  expect(statusOf(view)).toMatchObject({ clusterVersion: 1, upgradePending: false, warnings });
});

test.each(["UNREACHABLE", "WRONG_IDENTITY", "DISK_LOST"])(
  "status waits for an upgraded member that is %s",
  (health) => {
    const { view } = fleet();
    view.progress[1].health = Health[health];
    expect(statusOf(view)).toMatchObject({
      upgradePending: false,
      warnings: [expect.stringMatching(/b does not answer$/)],
    });
  },
);

test("once everyone can follow, status says what is left to do", () => {
  const { view } = fleet({ b: 3 }, [service("authority", 2), service("audit", 2)]);
  expect(checkUpgrade(view, 2)).toBeUndefined();
  const warnings = [expect.stringContaining("run `quorate upgrade finish`")];
  expect(statusOf(view)).toMatchObject({ clusterVersion: 1, upgradePending: true, warnings });
});

test("afterwards status warns only of services that are turned away", () => {
  const { view } = fleet({}, [service("authority", 2), service("audit", 1)], 2);
  const warnings = [
    "the audit sink at 10.0.0.1 supports cluster versions up to 1, and the cluster is at 2: upgrade it",
  ];
  expect(statusOf(view)).toMatchObject({ clusterVersion: 2, upgradePending: false, warnings });
});
