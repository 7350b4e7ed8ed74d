import type { CallOptions } from "@connectrpc/connect";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { describeFailure, type Failure, FailureNotice } from "./failure.tsx";

export interface Live<Value> {
  /** The last that was read under this key. */
  readonly value?: Value | undefined;
  /** Set while the newest attempt has failed. */
  readonly failure?: Failure | undefined;
  retry(): void;
}

export interface Pace {
  readonly everyMs: number;
  readonly timeoutMs: number;
}

/** Together under 5 s, which is how long a frozen authority can look well. */
const usualPace: Pace = { everyMs: 1000, timeoutMs: 3500 };
const changed = "quorate-changed";

/** Has every panel read again now. */
export function refreshAll(): void {
  dispatchEvent(new Event(changed));
}

/**
 * The one way in which a panel gets its data: it reads, waits, and reads again, while the tab can be seen. A new `key`
 * drops what was read. Polling holds no connection, of which a browser allows six, and each answer proves itself fresh.
 */
export function useLive<Value>(
  key: string,
  load: (options: CallOptions) => Promise<Value>,
  pace = usualPace,
): Live<Value> {
  const [read, setRead] = useState<{ key: string; value?: Value | undefined; failure?: Failure }>({ key });
  const [round, setRound] = useState(0);
  const newest = useRef(load);
  newest.current = load;
  const retry = (): void => setRound((count) => count + 1);

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function poll(): Promise<void> {
      try {
        const value = await newest.current({ signal, timeoutMs: pace.timeoutMs });
        if (!signal.aborted) setRead({ key, value });
      } catch (error) {
        const failure = describeFailure(error);
        if (!signal.aborted) setRead((last) => ({ key, value: last.key === key ? last.value : undefined, failure }));
        // Each further try would be a denial in the audit history.
        if (failure.denied) return;
      }
      if (!signal.aborted && !document.hidden) timer = setTimeout(poll, pace.everyMs);
    }
    for (const event of [changed, "visibilitychange"]) addEventListener(event, retry, { signal });
    void poll();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [key, round]);

  return read.key === key ? { ...read, retry } : { retry };
}

interface Props<Value> {
  readonly label: string;
  readonly live: Live<Value>;
  readonly children: (value: Value) => ComponentChildren;
}

/** Shows what was read, or that it is on its way, or why it is missing or old. */
export function Panel<Value>({ label, live: { value, failure, retry }, children }: Props<Value>): VNode {
  const title = value === undefined ? `${label}: not read.` : `${label}: out of date. This is what was last known.`;
  return (
    <div class="stack tight">
      {failure && (
        <FailureNotice title={title} failure={failure}>
          <button type="button" onClick={retry}>
            Retry
          </button>
        </FailureNotice>
      )}
      {value === undefined && !failure && <p class="panel empty">Loading…</p>}
      {value !== undefined && <div class={failure ? "stack outdated" : "stack"}>{children(value)}</div>}
    </div>
  );
}
