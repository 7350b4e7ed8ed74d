import type { Meter } from "@opentelemetry/api";
import { describeExpiry, expiryWarningMs, finding, shellWord } from "@quorate/state/findings";
import type { KeyPair } from "./credentials.ts";
import type { Clock } from "./ports.ts";
import type { Reloading } from "./reloading.ts";
import type { Vitals } from "./vitals.ts";

const urgentMs = 3 * 24 * 3_600_000;

export interface WatchedCertificate {
  /** The `role` label of its metric. */
  readonly role: string;
  readonly pair: Pick<Reloading<KeyPair>, "current" | "failure">;
  /** What mends it. */
  remedy(): { readonly advice: string; readonly command: string };
  readonly path: string;
}

/** Connections that are open outlive a certificate, so without this its end would show only at the next reconnection. */
export function watchCertificate(
  { meter, vitals, clock }: { meter: Meter; vitals: Vitals; clock: Clock },
  { role, pair, remedy, path }: WatchedCertificate,
): void {
  const what = role === "public" ? "its public certificate" : "its certificate";
  const left = (): number => pair.current.expiry - clock.wall();
  const describe = (): string => describeExpiry(what, pair.current.expiry, clock.wall());
  meter
    .createObservableGauge("quorate_certificate_expiry_timestamp_seconds", {
      description: "When a certificate, or the first CA that the service trusts, expires",
    })
    .addCallback((gauge) => gauge.observe(pair.current.expiry / 1000, { role }));
  vitals.requires(() => (pair.current.validUntil <= clock.wall() ? describe() : ""));
  vitals.add(() => {
    if (left() >= expiryWarningMs) return [];
    const { advice, command } = remedy();
    return [finding("certificates", `${describe()}: ${advice}`, command, left() < urgentMs)];
  });
  vitals.add(() => {
    const message = `it runs on the last good files, and could not start again: ${pair.failure}`;
    return pair.failure ? [finding("certificates", message, `ls -l ${shellWord(path)}`, true)] : [];
  });
}
