import { ConnectError } from "@connectrpc/connect";
import { type Call, ControlService } from "@quorate/api/internal/v1/control";
import { dial, type Runtime, SendQueue } from "@quorate/runtime";
import type { AuthorityPorts } from "./logic/ports.ts";

const mebibyte = 1024 * 1024;

/** An upper estimate of a call's bytes, which is cheaper than encoding it twice. */
function weigh({ kind }: Call): number {
  if (kind.case === "write") return 256 + kind.value.length;
  const queries = kind.case === "read" ? kind.value.queries : [];
  return queries.reduce((sum, query) => sum + 24 + 3 * (query.kind.value?.length ?? 0), 2048);
}

/** Opens control streams to nodes, for the logic. */
export function createNodeOpener({ credentials, log }: Pick<Runtime, "credentials" | "log">): AuthorityPorts["open"] {
  // The logic redials often, so only a change of cause is logged.
  const causes = new Map<string, string>();

  return (address, events) => {
    const connection = dial(address, "node", credentials);
    const queue = new SendQueue({ limit: 64 * mebibyte, batchLimit: 2 * mebibyte, weigh });
    let open = true;

    function close(): void {
      open = false;
      queue.close();
      connection.close();
    }

    function broke(cause: string): void {
      if (!open) return;
      close();
      if (causes.get(address) !== cause) log.warn({ node: address, cause }, "no stream to a node");
      causes.set(address, cause);
      events.closed();
    }

    async function read(): Promise<void> {
      const requests = queue.messages((calls) => ({ calls }));
      for await (const { notice, answers } of connection.stream(ControlService.method.control, requests)) {
        if (notice && causes.delete(address)) log.info({ node: address }, "a node answers again");
        if (notice && open) events.notice(notice);
        for (const answer of answers) if (open) events.answer(answer);
      }
    }

    read().then(
      () => broke("the node ended the stream"),
      (error: unknown) => broke(ConnectError.from(error).rawMessage),
    );
    return {
      send(call) {
        // The logic hears of the break in a later turn, as it does of any other.
        if (!queue.push(call) && open) setImmediate(broke, "the node does not read its calls");
      },
      close,
    };
  };
}
