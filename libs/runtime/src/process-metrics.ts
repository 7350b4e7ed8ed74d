import { getHeapStatistics } from "node:v8";
import type { Meter } from "@opentelemetry/api";

const sampleMs = 250;

/** The function returned stops the sampling. */
export function observeProcess(meter: Meter): () => void {
  const gauge = (name: string, description: string, read: () => number): void =>
    meter.createObservableGauge(name, { description }).addCallback((result) => result.observe(read()));
  gauge("process_resident_memory_bytes", "The memory that the process holds", () => process.memoryUsage.rss());
  gauge("quorate_heap_used_bytes", "The part of the heap in use", () => getHeapStatistics().used_heap_size);
  gauge("quorate_heap_limit_bytes", "The heap at which the process exits", () => getHeapStatistics().heap_size_limit);
  meter
    .createObservableCounter("process_cpu_seconds", { description: "CPU time, of all threads" })
    .addCallback((result) => {
      const { user, system } = process.cpuUsage();
      result.observe((user + system) / 1e6);
    });

  const delays = meter.createHistogram("quorate_event_loop_delay_seconds", {
    description: "How late a timer ran, four times a second",
    advice: { explicitBucketBoundaries: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10] },
  });
  let last = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    delays.record(Math.max(0, now - last - sampleMs) / 1000);
    last = now;
  }, sampleMs).unref();
  return () => clearInterval(timer);
}
