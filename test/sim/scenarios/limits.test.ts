import { create, toBinary } from "@bufbuild/protobuf";
import { CallSchema } from "@quorate/api/internal/v1/control";
import { BatchSchema } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import { limits } from "@quorate/state";
import { expect, it } from "vitest";
import { play } from "./stage.ts";

async function timed({ world }, work) {
  const start = world.now;
  return { answer: await work(), ms: world.now - start };
}

it.each([
  ["32 MiB", 4, 8 << 20],
  ["8,192", 8192, 0],
])("refuses writes as overloaded once a leader that cannot commit holds %s of them", (_, room, bytes) =>
  play({ voters: 3 }, async (stage) => {
    stage.drop(() => true);
    const { node } = stage.host("n1").running;
    const value = toBinary(BatchSchema, create(BatchSchema, { origin: { actor: "a".repeat(bytes) } }));
    const call = create(CallSchema, { timeoutMs: 100, kind: { case: "write", value } });
    const answers = await Promise.all(Array.from({ length: room + 1 }, () => node.call(call)));
    expect(answers.map(({ kind }) => kind.case)).toEqual([...Array(room).fill("unknown"), "refusal"]);
    expect(answers[room].kind.value).toMatchObject({ reason: Reason.OVERLOADED, retryable: true });
  }),
);

it("caps the stored receipts, and keeps the last of them for changes to the roster", () =>
  play({ voters: 1 }, async (stage) => {
    const states = [stage.state, stage.host("n1").replica.state];
    const fill = (size) => {
      for (const { receipts } of states) {
        const [sample] = receipts.values();
        while (receipts.size < size) receipts.set(`filler${receipts.size}`, sample);
      }
    };
    fill(0.9 * limits.receipts - 1);
    expect(await stage.run("promote", { name: "n1" })).toBe("NO_CHANGE");
    expect(await stage.run("promote", { name: "n1" })).toBe("OVERLOADED");
    fill(limits.receipts - 1);
    expect(await stage.run("update", { name: "n1", zone: "east" })).toBe("COMMITTED");
    expect(await stage.run("update", { name: "n1", zone: "west" })).toBe("OVERLOADED");
  }));

it("refuses a change that would leave no quorum within two seconds", () =>
  play({ voters: 3 }, async (stage) => {
    stage.separate(["n3"], ["n1", "n2"]);
    const { answer, ms } = await timed(stage, () => stage.run("remove", { name: "n2" }));
    expect(answer).toBe("QUORUM_AT_RISK");
    expect(ms).toBeLessThan(2000);
  }));

it("gives a stale status within two seconds of losing the quorum", () =>
  play({ voters: 3 }, async (stage) => {
    stage.drop(() => true);
    const ask = () => stage.load.call("admin", (authority, caller) => authority.status(caller), { timeoutMs: 30_000 });
    const { answer, ms } = await timed(stage, ask);
    expect(answer.value.stale).toBe(true);
    expect(ms).toBeLessThan(2000);
  }));
