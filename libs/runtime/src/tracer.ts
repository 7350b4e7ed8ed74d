import {
  type Context,
  type Span as OtelSpan,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  trace,
} from "@opentelemetry/api";
import { getNumberFromEnv, getStringFromEnv, parseTraceParent, TraceState } from "@opentelemetry/core";
import type { Resource } from "@opentelemetry/resources";
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace-base";
import type { Span, Tracer } from "./ports.ts";

export interface ExportingTracer extends Tracer {
  /** Sends the spans that are still queued. It never rejects, and takes as long as the collector does. */
  flush(): Promise<void>;
}

const defaultRatio = 0.001;
const keptStates = 4096;
const unsampled: Span = { traceparent: "", set() {}, end() {} };

export function createTracer(resource: Resource, exporter: SpanExporter | undefined): ExportingTracer {
  const scheduledDelayMillis = getNumberFromEnv("OTEL_BSP_SCHEDULE_DELAY") ?? 1000;
  const spanProcessors = exporter ? [new BatchSpanProcessor(exporter, { scheduledDelayMillis })] : [];
  const provider = new BasicTracerProvider({ resource, spanProcessors, sampler: new AlwaysOnSampler() });
  const always = provider.getTracer("quorate");
  // A provider that is given no sampler takes the one that OTEL_TRACES_SAMPLER names.
  const root = new TraceIdRatioBasedSampler(getNumberFromEnv("OTEL_TRACES_SAMPLER_ARG") ?? defaultRatio);
  const sampler = getStringFromEnv("OTEL_TRACES_SAMPLER") ? {} : { sampler: new ParentBasedSampler({ root }) };
  const sampling = new BasicTracerProvider({ resource, spanProcessors, ...sampler }).getTracer("quorate");
  const parents = new Parents();

  return {
    root(name, options) {
      const tracer = options.always ? always : sampling;
      const settings = { kind: SpanKind.SERVER, attributes: options.attributes ?? {} };
      return wrap(tracer.startSpan(name, settings, parents.contextOf(options.traceparent, options.tracestate)));
    },
    child(name, traceparent, attributes = {}) {
      if (traceparent === "") return unsampled;
      const parent = parents.contextOf(traceparent);
      const flags = trace.getSpanContext(parent)?.traceFlags ?? TraceFlags.NONE;
      return flags & TraceFlags.SAMPLED ? wrap(always.startSpan(name, { attributes }, parent)) : unsampled;
    },
    flush: () => provider.forceFlush().catch(() => {}),
  };
}

/** A traceparent is all that a child is given, so the `tracestate` of the newest traces is kept by their ID. */
class Parents {
  readonly #states = new Map<string, TraceState>();

  contextOf(traceparent: string | undefined, tracestate?: string): Context {
    const parent = traceparent ? parseTraceParent(traceparent) : null;
    if (!parent) return ROOT_CONTEXT;
    if (tracestate) this.#states.set(parent.traceId, new TraceState(tracestate));
    if (this.#states.size > keptStates) this.#states.delete(this.#states.keys().next().value as string);
    const traceState = this.#states.get(parent.traceId);
    return trace.setSpanContext(ROOT_CONTEXT, { ...parent, ...(traceState && { traceState }), isRemote: true });
  }
}

function wrap(span: OtelSpan): Span {
  if (!span.isRecording()) return unsampled;
  const { traceId, spanId } = span.spanContext();
  return {
    traceparent: `00-${traceId}-${spanId}-01`,
    set: (attributes) => span.setAttributes(attributes),
    end(failure) {
      if (failure !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: failure });
      span.end();
    },
  };
}
