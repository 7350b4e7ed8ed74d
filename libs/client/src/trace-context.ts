// Every copy of @opentelemetry/api 1.x in a process meets at these two symbols, so the SDK needs none of its own.
const apiKey = Symbol.for("opentelemetry.js.api.1");
const spanKey = Symbol.for("OpenTelemetry Context Key SPAN");

interface Api {
  readonly context?: { active(): { getValue(key: symbol): Span | undefined } };
}

interface Span {
  spanContext(): { readonly traceId: string; readonly spanId: string; readonly traceFlags: number };
}

/** A program that samples everything must not turn each call into a log entry of its own. */
const maxTracedBatches = 32;

/** The W3C `traceparent` of the program's active span, if it has one. */
export function activeTraceparent(sampledOnly: boolean): string | undefined {
  const api = (globalThis as { [apiKey]?: Api })[apiKey];
  const span = api?.context?.active().getValue(spanKey)?.spanContext();
  if (!span) return undefined;
  const sampled = span.traceFlags & 1;
  if (sampledOnly && !sampled) return undefined;
  const traceparent = `00-${span.traceId}-${span.spanId}-0${sampled}`;
  return /^00-(?!0{32})[\da-f]{32}-[\da-f]{16}-/.test(traceparent) ? traceparent : undefined;
}

/** A batch carries one trace context, which is its first item's. So the calls of each sampled span go apart. */
export function splitByTrace<Item extends { readonly traceparent?: string | undefined }>(items: Item[]): Item[][] {
  if (!items.some((item) => item.traceparent)) return [items];
  const traced = new Map<string, Item[]>();
  const rest: Item[] = [];
  for (const item of items) {
    const { traceparent = "" } = item;
    if (traceparent && !traced.has(traceparent) && traced.size < maxTracedBatches) traced.set(traceparent, []);
    (traced.get(traceparent) ?? rest).push(item);
  }
  return [...traced.values(), rest].filter((batch) => batch.length > 0);
}
