import { durationMs } from "@bufbuild/protobuf/wkt";
import { ListPresencesResponseSchema } from "@quorate/api/v1/ownership";
import type { Command } from "commander";
import { addTimeout, allPages, type ReadOptions } from "../ownership/shared.ts";
import { formatDuration, printJson, printTable, withClient } from "../shared/index.ts";

export function addPresenceCommand(parent: Command): void {
  const group = parent.command("presence").description("look at the heartbeats that keep leases alive");
  addTimeout(group.command("list"))
    .description("list the open presences, oldest first")
    .action((options: ReadOptions) =>
      withClient(options, async ({ ownership }) => {
        const page = (pageToken: string) => ownership.listPresences({ pageToken }, { timeoutMs: options.timeout });
        const all = await allPages(page, ({ presences }) => presences);
        if (options.json) return printJson(ListPresencesResponseSchema, all);
        const rows = all.presences.map(({ id, holder, actor, ttl, leases, waiting }) => [
          id,
          holder,
          actor,
          ttl ? formatDuration(durationMs(ttl)) : "",
          leases,
          waiting,
        ]);
        printTable(["ID", "HOLDER", "ACTOR", "TTL", "LEASES", "WAITING"], rows);
      }),
    );
}
