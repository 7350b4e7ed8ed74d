import type { GetStatusResponse } from "@quorate/api/v1/membership";
import type { VNode } from "preact";
import { FailureNotice } from "../shared/failure.tsx";
import type { Live } from "../shared/live.tsx";

/** What must be seen on every page. */
export function Alarm({
  status: { value: status, failure },
}: {
  status: Live<GetStatusResponse | undefined>;
}): VNode | null {
  if (failure) {
    const title = status
      ? "Out of date. This page shows what was last known, and keeps trying."
      : "There is no status to show.";
    return <FailureNotice title={title} failure={failure} />;
  }
  if (!status?.quorumLost) return null;
  return (
    <div class="alarm" role="alert">
      <strong>Quorum lost</strong>
      <p>Fewer than a majority of the voters answer. Nothing can commit, removals included.</p>
      <p>
        Bring voters back if you can. If they are gone for good, follow the{" "}
        <a href="docs/recovery.html" target="_blank" rel="noopener">
          runbook
        </a>
        .
      </p>
    </div>
  );
}
