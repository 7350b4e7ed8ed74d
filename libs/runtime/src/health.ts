import { setTimeout as delay } from "node:timers/promises";
import { Code, ConnectError, type ServiceImpl } from "@connectrpc/connect";
import { type Health, HealthCheckResponse_ServingStatus as Status } from "@quorate/api/grpc/health";

const watchPollMs = 200;

/** The service "live" is serving as long as the process answers. "" and each of `services` follow `ready`. */
export function createHealth(services: readonly string[], ready: () => boolean): ServiceImpl<typeof Health> {
  const names = ["", "live", ...services];
  function statusOf(name: string): Status {
    if (!names.includes(name)) return Status.SERVICE_UNKNOWN;
    return name === "live" || ready() ? Status.SERVING : Status.NOT_SERVING;
  }
  return {
    check({ service }) {
      const status = statusOf(service);
      if (status === Status.SERVICE_UNKNOWN) throw new ConnectError('ask for "" (ready) or "live"', Code.NotFound);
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
