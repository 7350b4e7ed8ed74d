import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Member } from "@quorate/api/v1/roster";
import { describeExpiry, expiryWarningMs } from "@quorate/state/findings";

/** For a status: one warning for all that end at the same time, as the nodes' one certificate does. */
export function warnOfExpiry(holders: readonly Pick<Member, "name" | "certificateExpiry">[], nowMs: number): string[] {
  const names = new Map<number, string[]>();
  for (const { name, certificateExpiry } of holders) {
    const expiryMs = certificateExpiry ? timestampMs(certificateExpiry) : Number.POSITIVE_INFINITY;
    if (expiryMs - nowMs < expiryWarningMs) names.set(expiryMs, [...(names.get(expiryMs) ?? []), name]);
  }
  return [...names].map(
    ([expiryMs, all]) =>
      `${describeExpiry(`a certificate of ${all.join(", ")}`, expiryMs, nowMs)}: see \`quorate doctor\``,
  );
}
