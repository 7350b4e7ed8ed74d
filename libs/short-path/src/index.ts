export { callStream, type Sessions, type StreamOptions } from "./call.ts";
export type { ReadOptions } from "./frames.ts";
export { type CallContext, divert, pathOf, ShortCall, type Take } from "./serve.ts";
