import { setTimeout as sleep } from "node:timers/promises";
import { causeOf, createLog, serveMetrics } from "@quorate/runtime";
import type { BackupDirectory } from "./backup-directory.ts";

export interface Schedule {
  readonly every: number;
  readonly metricsListen?: string | undefined;
}

const longestRetryMs = 60_000;

/** Takes backups until SIGTERM or SIGINT. A failure is logged and tried again, and drops nothing. */
export async function keepBackingUp(
  directory: BackupDirectory,
  { every, metricsListen }: Schedule,
  download: (signal: AbortSignal) => AsyncIterable<Uint8Array>,
): Promise<void> {
  const log = createLog({ service: "backup" });
  const stopping = new AbortController();
  const { signal } = stopping;
  process.once("SIGINT", () => stopping.abort()).once("SIGTERM", () => stopping.abort());
  let savedMs = await directory.newestMs();
  let problem = "";
  const metrics = await serveMetrics(metricsListen, { log, problem: () => problem });
  metrics.meter
    .createObservableGauge("quorate_backup_saved_timestamp_seconds", {
      description: "When the newest backup that was read back whole was begun; 0 if there is none",
    })
    .addCallback((gauge) => gauge.observe((savedMs ?? 0) / 1000));

  // A process that keeps restarting would otherwise push out every older backup within minutes.
  let waitMs = Math.min(every, (savedMs ?? Number.NEGATIVE_INFINITY) + every - Date.now());
  log.info({ everyMs: every }, "keeping backups");
  for (let retryMs = 1000; await sleep(Math.max(0, waitMs), true, { signal }).catch(() => false); ) {
    const [startedMs, startedAt] = [Date.now(), performance.now()];
    try {
      const { backup, file, dropped } = await directory.add(download(signal));
      log.info({ file, index: Number(backup.snapshot.index), dropped: dropped.length }, "saved a backup");
      [savedMs, problem, retryMs] = [startedMs, "", 1000];
      waitMs = every - (performance.now() - startedAt);
    } catch (error) {
      if (signal.aborted) break;
      problem = `the last backup failed: ${causeOf(error)}`;
      waitMs = Math.min(every, retryMs);
      retryMs = Math.min(2 * retryMs, longestRetryMs);
      log.error({ retryMs: waitMs }, problem);
    }
  }
  metrics.close();
}
