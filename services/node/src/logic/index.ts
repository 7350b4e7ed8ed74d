export { lifecycleOf } from "./lifecycle.ts";
export type { Inspectable } from "./node.ts";
export type { DiskPorts } from "./own-disk.ts";
export type * from "./ports.ts";
export { type Backup, readBackup, restoreBackup } from "./recovery/backup.ts";
export { type Rebuilt, readPeers, rebuild } from "./recovery/rebuild.ts";
export { type Survey, survey } from "./recovery/survey.ts";
export { defaultNodeSettings, startNode } from "./start.ts";
