import { ObserveLeaseResponseSchema } from "@quorate/api/v1/ownership";
import type { Command } from "commander";
import {
  addClientOptions,
  type ClientOptions,
  outputDrained,
  print,
  printJsonLine,
  withClient,
} from "../shared/index.ts";
import { describeHolding } from "./render-leases.ts";
import { addRawOption, printRaw, type RawOptions } from "./value-output.ts";

export function addObserveCommand(parent: Command): void {
  addRawOption(
    addClientOptions(parent.command("observe <name>")),
    "only each value and a newline; an empty line while it is free",
  )
    .description("print a lease's holder and value, now and after each change")
    .action((name: string, options: ClientOptions & RawOptions) =>
      withClient(options, async ({ ownership }) => {
        for await (const response of ownership.observeLease({ name })) {
          const { lease, unchanged } = response;
          if (unchanged) continue;
          if (options.json) printJsonLine(ObserveLeaseResponseSchema, response);
          else if (options.raw) printRaw(lease?.value ?? new Uint8Array(), "\n");
          else print((lease ? ["held", ...describeHolding(lease)] : ["free"]).join("  "));
          await outputDrained();
        }
      }),
    );
}
