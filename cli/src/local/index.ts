export { eventually } from "./eventually.ts";
export { LocalCluster, type LocalClusterOptions, type NodeOptions } from "./local-cluster.ts";
export { PortBlock } from "./port-block.ts";
export { type CommandResult, type RunningCommand, runCommand, type SpawnOptions } from "./run-command.ts";
export { ServiceProcess } from "./service-process.ts";
export { type CollectedSpan, SpanCollector } from "./span-collector.ts";
export { waterfall } from "./waterfall.ts";
