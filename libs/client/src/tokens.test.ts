import { Code, ConnectError } from "@connectrpc/connect";
import { expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "./index.ts";
import { scriptedAuthority } from "./testing/scripted-authority.ts";

async function setUp(token) {
  const { url } = await scriptedAuthority({
    membership: {
      getStatus(_, { requestHeader }) {
        if (requestHeader.get("authorization") === "Bearer good") return { leader: "a" };
        throw new ConnectError("bad token", Code.Unauthenticated);
      },
    },
  });
  const client = createClient({ urls: [url], token, discover: false });
  onTestFinished(() => client.close());
  return (options) => client.membership.getStatus({}, options);
}

test("calls made together ask the function once, and again after a denial", async () => {
  const token = vi.fn(() => "good").mockReturnValueOnce("expired");
  const call = await setUp(token);
  await Promise.all([call(), call(), call()]);
  expect(token).toHaveBeenCalledTimes(2);
});

test("tokens that are all denied end the call, and a good one works later", async () => {
  let count = 0;
  const token = vi.fn(() => `bad${count++}`);
  const call = await setUp(token);
  await expect(call()).rejects.toMatchObject({ reason: "UNAUTHENTICATED" });
  expect(token).toHaveBeenCalledTimes(4);
  token.mockReturnValue("good");
  expect((await call()).leader).toBe("a");
});

test.each([
  ["throws", () => Promise.reject(new Error("the issuer is down"))],
  ["hangs", () => new Promise(() => {})],
])("the last token serves while the function %s", async (_, broken) => {
  const token = vi.fn(broken).mockResolvedValueOnce("good");
  const call = await setUp(token);
  while (token.mock.calls.length < 2) expect((await call({ timeoutMs: 5000 })).leader).toBe("a");
});

test.each([
  [() => Promise.reject(new Error("the issuer is down")), /token function failed: the issuer is down/],
  [() => undefined, /token function failed: the token is empty/],
])("with no token at all, the call fails with the cause", async (token, message) => {
  const error = await (await setUp(token))().catch((thrown) => thrown);
  expect(error).toMatchObject({ reason: "UNAUTHENTICATED", message: expect.stringMatching(message) });
});
