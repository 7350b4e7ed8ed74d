export { addClientOptions, type ClientOptions, defaultUrl, withClient } from "./client.ts";
export { CliError, exitStatus, UsageError } from "./errors.ts";
export { addMutationOptions, type MutationOptions, serviceOption } from "./options.ts";
export {
  type Cell,
  clean,
  formatDuration,
  outputDrained,
  print,
  printJson,
  printJsonLine,
  printTable,
  progress,
  table,
} from "./output.ts";
export { argument, parseDuration, parseInteger, parseList, parseUint64 } from "./parsers.ts";
