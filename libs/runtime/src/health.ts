import { setTimeout as delay } from "node:timers/promises";
import { Code, ConnectError, type ServiceImpl } from "@connectrpc/connect";
import { type Health, HealthCheckResponse_ServingStatus as Status } from "@quorate/api/grpc/health";

const watchPollMs = 200;

/** On an answer that is not "serving": the cause, percent-encoded. */
export const problemHeader = "quorate-problem";

/** The service "live" is serving as long as the process answers. "" and each of `services` are, if there is no problem. */
export function createHealth(services: readonly string[], problem: () => string): ServiceImpl<typeof Health> {
  const names = ["", "live", ...services];
  function statusOf(name: string): Status {
    if (!names.includes(name)) return Status.SERVICE_UNKNOWN;
    return name === "live" || problem() === "" ? Status.SERVING : Status.NOT_SERVING;
  }
  return {
    check({ service }, { responseHeader }) {
      const status = statusOf(service);
      if (status === Status.SERVICE_UNKNOWN) throw new ConnectError('ask for "" (ready) or "live"', Code.NotFound);
      if (status === Status.NOT_SERVING) responseHeader.set(problemHeader, encodeURIComponent(problem()));
      return { status };
    },
    list: () => ({ statuses: Object.fromEntries(names.map((name) => [name, { status: statusOf(name) }])) }),
    async *watch({ service }, { signal }) {
      for (let sent: Status | undefined; !signal.aborted; await delay(watchPollMs)) {
        const status = statusOf(service);
        if (status !== sent) yield { status };
        sent = status;
      }
    },
  };
}
