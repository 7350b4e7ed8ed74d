import { destination, pino, stdTimeFunctions } from "pino";
import type { Attributes, Logger, LogLevel } from "./ports.ts";

/** JSON lines on standard output, each with the fields of `base`. */
export function createLog(base: Partial<Attributes>, level: LogLevel = "info"): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base, timestamp: stdTimeFunctions.isoTime, formatters }, destination({ sync: true }));
}
