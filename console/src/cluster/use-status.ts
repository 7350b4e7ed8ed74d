import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { useEffect, useState } from "preact/hooks";
import { useSession } from "../session.ts";
import { describeFailure, type Failure } from "../shared/failure.tsx";

export interface LiveStatus {
  /** The last one received. */
  readonly status?: GetStatusResponse | undefined;
  /** Set while the watch is down. */
  readonly failure?: Failure | undefined;
}

const retryMs = 1000;

/** Follows the status. A hidden tab lets go of its stream, because a browser allows only six to one server. */
export function useStatus(allowed: boolean): LiveStatus {
  const { membership } = useSession();
  const [live, setLive] = useState<LiveStatus>({});
  const [visible, setVisible] = useState(!document.hidden);

  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    async function watch(): Promise<void> {
      while (!signal.aborted) {
        try {
          for await (const { status } of membership.watchStatus({}, { signal })) setLive({ status });
        } catch (error) {
          if (!signal.aborted) setLive(({ status }) => ({ status, failure: describeFailure(error) }));
        }
        await new Promise((resolve) => setTimeout(resolve, retryMs));
      }
    }
    if (allowed && visible) void watch();
    return () => leaving.abort();
  }, [membership, allowed, visible]);

  return live;
}
