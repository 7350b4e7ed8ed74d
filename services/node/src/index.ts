export { defaultNodeSettings } from "./logic/index.ts";
export { checkBackup, restoreNode, saveBackup } from "./offline/backup-file.ts";
export type { Directory } from "./offline/directory.ts";
export { applyPeers, inspectNode } from "./offline/recover.ts";
export { type NodeOptions, serveNode } from "./serve.ts";
