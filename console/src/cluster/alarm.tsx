import type { VNode } from "preact";
import { FailureNotice } from "../shared/failure.tsx";
import type { LiveStatus } from "./use-status.ts";

/** What must be seen on every page. */
export function Alarm({ live: { status, failure } }: { live: LiveStatus }): VNode | null {
  if (failure) {
    const title = status ? "Not connected. This page shows what was last known." : "There is no status to show.";
    return <FailureNotice title={title} failure={failure} />;
  }
  if (!status?.quorumLost) return null;
  return (
    <div class="alarm" role="alert">
      <strong>Quorum lost</strong>
      <p>Fewer than a majority of the voters answer. Nothing can commit, removals included.</p>
      <p>
        Bring voters back if you can. If they are gone for good, follow the runbook in <code>docs/recovery.md</code>.
      </p>
    </div>
  );
}
