import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Reason } from "@quorate/api/v1/errors";
import { CommandSchema, SessionSchema } from "@quorate/api/v1/ownership";
import { expect, it } from "vitest";
import { command } from "../load/commands.ts";
import { play } from "./stage.ts";

async function refusalOf(stage, kind, fields, timeoutMs = 3000) {
  const send = (authority, caller) => authority.change(command(kind, fields), caller);
  const { refusal } = await stage.load.call("admin", send, { timeoutMs });
  return refusal && `${Reason[refusal.reason]}: ${refusal.message}`;
}

it("says that a member has lost its vote when its reseat stops half way", () =>
  play({ voters: 3 }, async (stage) => {
    stage.host("n3").wipe();
    stage.host("n3").start();
    await stage.world.sleep(1500);
    stage.drop((message, { receiver }) => receiver === "n3" && message.entries?.length > 0);
    const refusal = await refusalOf(stage, "reseat", { name: "n3" });
    expect(refusal).toMatch(/^LEARNER_NOT_READY: .*n3 is a learner for now/);
    expect(refusal).not.toContain("unchanged");
    expect(stage.voters).toEqual(["n1", "n2"]);
  }));

it("refuses a transfer to a dead voter, in a dry run too, without holding writes back", () =>
  play({ voters: 3 }, async (stage) => {
    stage.host("n3").crash();
    await stage.world.sleep(200);
    for (const dryRun of [true, false]) {
      expect(await refusalOf(stage, "transfer", { name: "n3", dryRun }, 50)).toBe(
        "NODE_UNREACHABLE: n3 cannot take over: link down",
      );
    }
  }));

it("says that the leader stays when its successor does not catch up in time", () =>
  play({ voters: 3 }, async (stage) => {
    stage.drop((message, { receiver }) => receiver === "n3" && message.entries?.length > 0);
    await stage.write();
    await stage.world.sleep(1500);
    const refusal = await refusalOf(stage, "transfer", { name: "n3" });
    expect(refusal).toMatch(/^NODE_UNREACHABLE: n3 did not catch up in time: .*1 entry behind.*; the leader stays$/);
    expect(stage.leader).toBe("n1");
  }));

it("does not speak of a lost quorum when a command only ran out of time", () =>
  play({ voters: 3 }, async (stage) => {
    stage.host("n3").crash(true);
    stage.world.spawn(stage.run("transfer", { name: "n3" }));
    await stage.world.sleep(30);
    expect(await refusalOf(stage, "policy", { policy: { targetVoters: 3 } }, 500)).toContain("allow more time");
  }));

it("waits for a learner for as long as it is given, and then names the cause", () =>
  play({ voters: 1, learners: 1 }, async (stage) => {
    stage.host("n2").crash();
    const askedAt = stage.world.now;
    expect(await refusalOf(stage, "promote", { name: "n2" }, 30_000)).toMatch(/^LEARNER_NOT_READY: .*link down/);
    expect(stage.world.now - askedAt).toBeCloseTo(30_000, -2);
  }));

it("gives a watch that resumed during an outage every version once the nodes return", () =>
  play({ voters: 3 }, async (stage) => {
    const { world } = stage;
    const from = stage.state.roster.version;
    for (const zone of "abc") await stage.run("update", { name: "n1", zone });
    await world.sleep(300);
    for (const host of world.hosts) host.crash();
    const [gateway] = world.gateways;
    const seen = [];
    const watch = async () => {
      for await (const { value } of gateway.authority.watchStatus(from, world.caller(gateway, "admin", 0))) {
        seen.push(Number(value.rosterVersion - from));
      }
    };
    world.spawn(watch());
    await world.sleep(3000);
    for (const host of world.hosts) host.start();
    await world.sleep(5000);
    expect(seen.join()).toMatch(/^(3,)+1,2(,3)+$/);
  }));

it("times every inherited lease, although there are more than a new leader takes over in one turn", () =>
  play({ voters: 3 }, async (stage) => {
    for (let batch = 0; batch < 6; batch++) {
      const acquire = (at) => ({
        case: "acquire",
        value: { name: `${batch}/${at}`, holder: "h", ttl: durationFromMs(2000) },
      });
      const commands = Array.from({ length: 1000 }, (_, at) => create(CommandSchema, { kind: acquire(at) }));
      const session = create(SessionSchema, { id: `${batch}`, sequence: 1n });
      await stage.load.call("h", (authority, caller) => authority.writeBatch({ session, commands }, caller));
    }
    await stage.run("transfer");
    await stage.world.sleep(1900);
    expect(stage.state.grants.size).toBe(6000);
    await stage.eventually(() => stage.state.grants.size === 0, 400);
  }));
