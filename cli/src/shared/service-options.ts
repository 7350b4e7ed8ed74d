import { logLevels } from "@quorate/runtime/ports";
import type { Option } from "commander";
import { serviceOption } from "./options.ts";

/** The flags of any process that stays up. */
export function telemetryOptions(): Option[] {
  return [
    serviceOption("--metrics-listen <host:port>", "serve /metrics, /livez and /readyz here, over plain HTTP"),
    serviceOption("--log-level <level>", "the least that is logged").choices(logLevels),
  ];
}
