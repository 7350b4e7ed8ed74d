import { expect, it } from "vitest";
import { play } from "./stage.ts";

it("reseats the only voter that may lead, and gives leadership back to it", () =>
  play({ voters: 3 }, async (stage) => {
    for (const name of ["n2", "n3"]) await stage.run("update", { name, neverLead: true });
    stage.host("n1").wipe();
    stage.host("n1").start();
    await stage.eventually(() => stage.leader);
    expect(await stage.run("reseat", { name: "n1" })).toBe("COMMITTED");
    await stage.eventually(() => stage.leader === "n1");
  }));
