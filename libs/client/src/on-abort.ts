const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Runs `listener` when the signal aborts, unless the function returned is called first. Node's own `addEventListener`
 * takes time in proportion to a signal's listeners, and one signal may be shared by every call of a program.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const all = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, all);
    const notify = (): void => {
      for (const each of all) each();
    };
    signal.addEventListener("abort", notify, { once: true });
  }
  all.add(listener);
  return () => all.delete(listener);
}
