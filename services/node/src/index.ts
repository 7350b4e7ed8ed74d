export { defaultNodeSettings } from "./logic/index.ts";
export { type NodeOptions, serveNode } from "./serve.ts";
