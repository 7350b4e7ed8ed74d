import { EventEmitter, once } from "node:events";
import { connect, constants, createServer } from "node:http2";
import { BytesValueSchema } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test } from "vitest";
import { frameOf, MessageReader } from "./frames.ts";
import { ShortCall } from "./serve.ts";

const options = { maxBytes: 1024 * 1024 };
const message = (bytes) => ({ value: new Uint8Array(bytes) });

/** One call, from both ends. */
async function open(methodKind, headers = {}) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const session = connect(`http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    session.destroy();
    server.close();
  });
  const near = session.request({ ":method": "POST", ...headers }).on("error", () => {});
  const [far, received] = await once(server, "stream");
  const method = { methodKind, input: BytesValueSchema, output: BytesValueSchema };
  return { session, near, far, call: new ShortCall(far, received, method, options) };
}

const departures = {
  cancels: ({ near }) => near.close(constants.NGHTTP2_CANCEL),
  "resets with no error": ({ near }) => near.destroy(),
  "drops the connection": ({ session }) => session.destroy(),
};

test.each(Object.keys(departures))("a stream that neither end reads is let go when its caller %s", async (how) => {
  const opened = await open("bidi_streaming");
  const { near, far, call } = opened;
  async function* endless() {
    for (;;) yield message(100_000);
  }
  const answering = call.answerEach(endless());
  near.write(frameOf(BytesValueSchema, message(100_000)));
  await expect.poll(() => far.isPaused() && far.readableLength > 0).toBe(true);
  departures[how](opened);
  await expect.poll(() => far.destroyed).toBe(true);
  await answering;
});

test.each(["resets with no error", "drops the connection"])("a caller that %s has not finished", async (how) => {
  const opened = await open("bidi_streaming");
  const next = opened.call.requests.next();
  departures[how](opened);
  await expect(next).rejects.toMatchObject({ code: Code.Canceled });
});

test("a call aborts at its deadline, though its caller stays", async () => {
  const { call } = await open("unary", { "grpc-timeout": "20m" });
  expect(await new Promise((resolve) => call.onAbort(resolve))).toMatchObject({ code: Code.DeadlineExceeded });
  expect(call.dropped).toBe(false);
});

test("a message in very many pieces is read in linear time", async () => {
  const stream = Object.assign(new EventEmitter(), { pause() {}, resume() {} });
  const reader = new MessageReader(stream, BytesValueSchema, options);
  const frame = frameOf(BytesValueSchema, message(200_000));
  for (let at = 0; at < frame.length; at++) stream.emit("data", frame.subarray(at, at + 1));
  const started = performance.now();
  expect((await reader.next()).value.value).toHaveLength(200_000);
  expect(performance.now() - started).toBeLessThan(2000);
});
