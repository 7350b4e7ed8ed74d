import { isolateLookups } from "./lookups/isolate-lookups.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "./runtime.ts";

export interface Service {
  /** Where it accepts calls. */
  readonly address: string;
  /** Has 2.3 s, after which the process exits anyway. */
  stop(): Promise<void>;
}

/** With the wait for the trace collector, this keeps an exit under 3 s. */
const stopMs = 2300;

/**
 * Runs a service as the whole process: logs "listening" once it has started, and on SIGTERM or
 * SIGINT stops it and exits. It rejects if the service cannot start, and otherwise never settles.
 */
export async function runService(
  options: RuntimeOptions,
  start: (runtime: Runtime) => Promise<Service>,
): Promise<never> {
  const runtime = await createRuntime(options);
  const { log, clock } = runtime;
  isolateLookups(runtime);
  const service = await start(runtime).catch(async (error: unknown) => {
    await runtime.close();
    throw error;
  });
  const signalled = new Promise<string>((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  runtime.vitals.enter("running");
  log.info({ address: service.address }, "listening");

  log.info({ signal: await signalled }, "stopping");
  runtime.vitals.enter("stopping");
  const overdue = new Promise<boolean>((resolve) => clock.after(stopMs, () => resolve(false)));
  const stopped = await Promise.race([service.stop().then(() => true), overdue]);
  if (stopped) log.info({}, "stopped");
  else log.warn({}, "exiting with work unfinished");
  await runtime.close();
  process.exit(0);
}
