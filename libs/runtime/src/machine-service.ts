import { MachineService } from "@quorate/api/internal/v1/machine";
import type { Runtime } from "./runtime.ts";
import { type InternalService, internalService } from "./serve-internal.ts";

export function machineService({ vitals, clock }: Pick<Runtime, "vitals" | "clock">): InternalService {
  return internalService(MachineService, "authority", {
    inspect: async () => ({ findings: await vitals.findings(), wallMs: BigInt(clock.wall()) }),
  });
}
