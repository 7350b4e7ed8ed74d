export { callStream, type Sessions } from "./call.ts";
export { type CallContext, divert, pathOf, ShortCall } from "./serve.ts";
