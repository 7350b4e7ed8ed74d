import type { Change } from "@quorate/api/storage/v1/log";
import type { MembershipCommand } from "@quorate/policy";

/** A command as its caller wrote it, and when it first sent that. */
export type Sent = MembershipCommand & { readonly at: number };

/** Lets the checks hold an entry to what was asked for, rather than to what the entry says of itself. */
export class SentCommands {
  readonly #byKey = new Map<string, Sent>();

  add(command: MembershipCommand, at: number): void {
    this.#byKey.set(command.request.idempotencyKey, { ...command, at });
  }

  /** Undefined for what a leader does unasked. */
  behind({ origin }: Change): Sent | undefined {
    return this.#byKey.get(origin?.idempotencyKey ?? "");
  }
}
