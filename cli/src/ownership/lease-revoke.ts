import { RevokeLeaseResponseSchema } from "@quorate/api/v1/ownership";
import { type Command, InvalidArgumentError } from "commander";
import { type ChangeFlags, changeCommand, runChange } from "../roster/change.ts";
import { parseUint64 } from "../shared/index.ts";

export function addRevokeCommand(parent: Command): void {
  changeCommand(parent.command("revoke <name>"))
    .description("refuse a lease's renewals, so that its holder stops and it ends when its time is up")
    .option("--epoch <epoch>", "only the holder at this epoch, and not whoever holds it or any permit", parseHeldEpoch)
    .option("--now", "end it at once: its holder may go on working beside the next one, unless writes are fenced")
    .action((lease: string, flags: ChangeFlags & { epoch?: bigint; now?: boolean }) =>
      runChange(flags, {
        response: RevokeLeaseResponseSchema,
        send: ({ ownership }, common, options) =>
          ownership.revokeLease({ ...common, lease, epoch: flags.epoch, now: flags.now }, options),
        keepsRoster: true,
      }),
    );
}

/** The API takes 0 for any holder, which is the opposite of what someone who names an epoch wants. */
function parseHeldEpoch(text: string): bigint {
  const epoch = parseUint64(text);
  if (epoch === 0n) throw new InvalidArgumentError("Give the holder's epoch, which is above 0.");
  return epoch;
}
