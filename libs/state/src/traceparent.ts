/** A W3C `traceparent` is version, trace ID, span ID and flags, joined by hyphens. */
export function traceIdOf(traceparent: string): string {
  return traceparent.split("-")[1] ?? "";
}

export function spanIdOf(traceparent: string): string {
  return traceparent.split("-")[2] ?? "";
}
