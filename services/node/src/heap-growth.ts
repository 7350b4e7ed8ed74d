import { getHeapStatistics, setFlagsFromString } from "node:v8";

const smallHeapBytes = 128 * 1024 * 1024;
const checkMs = 1000;

/**
 * V8 lets a heap grow to four times what is live before it collects, and a node's state is all live. So a large heap is
 * held close. Doing that to a small one would cost a busy node a fifth of its CPU.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString("--heap-growing-percent=100");
  const timer = setInterval(() => {
    if (getHeapStatistics().used_heap_size < smallHeapBytes) return;
    setFlagsFromString("--heap-growing-percent=25");
    clearInterval(timer);
  }, checkMs).unref();
}
