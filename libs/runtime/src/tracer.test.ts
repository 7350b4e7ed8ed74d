import { emptyResource } from "@opentelemetry/resources";
import { InMemorySpanExporter } from "@opentelemetry/sdk-trace-base";
import { afterEach, expect, test, vi } from "vitest";
import { createTracer } from "./tracer.ts";

const traceId = "0af7651916cd43dd8448eb211c80319c";
const parent = (flags) => `00-${traceId}-b7ad6b7169203331-${flags}`;

afterEach(() => vi.unstubAllEnvs());

test("a root that is always sampled continues an unsampled trace, and its children follow it", async () => {
  const exporter = new InMemorySpanExporter();
  const tracer = createTracer(emptyResource(), exporter);
  const root = tracer.root("request", { always: true, traceparent: parent("00") });
  tracer.child("step", root.traceparent, { term: 3 }).end("NO_LEADER");
  root.end();
  await tracer.flush();
  const [step, request] = exporter.getFinishedSpans();
  expect(request.spanContext().traceId).toBe(traceId);
  expect(step.parentSpanContext.spanId).toBe(request.spanContext().spanId);
  expect(step).toMatchObject({ attributes: { term: 3 }, status: { message: "NO_LEADER" } });
});

test("other roots follow their caller's decision, and are otherwise rarely sampled", () => {
  const tracer = createTracer(emptyResource(), undefined);
  const sample = (traceparent) => tracer.root("request", { always: false, traceparent }).traceparent;
  expect(sample(parent("01"))).toContain(traceId);
  expect(sample(parent("00"))).toBe("");
  expect(Array.from({ length: 1000 }, () => sample("not a traceparent")).filter(Boolean).length).toBeLessThan(30);
  expect(tracer.child("step", parent("00")).traceparent).toBe("");
});

test("the standard variable chooses the sampler, except for roots that are always sampled", () => {
  vi.stubEnv("OTEL_TRACES_SAMPLER", "always_off");
  const tracer = createTracer(emptyResource(), undefined);
  expect(tracer.root("request", { always: false, traceparent: parent("01") }).traceparent).toBe("");
  expect(tracer.root("request", { always: true }).traceparent).toMatch(/^00-\w{32}-\w{16}-01$/);
});
