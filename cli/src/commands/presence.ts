import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Presence } from "@quorate/api/v1/ownership";
import type { Command } from "commander";
import { addTimeout, listAction, type ReadOptions } from "../ownership/shared.ts";
import { formatDuration, printTable } from "../shared/index.ts";

export function addPresenceCommand(parent: Command): void {
  const group = parent.command("presence").description("look at the heartbeats that keep leases alive");
  const list = listAction("listPresences", (page) => page.presences, printPresences);
  addTimeout(group.command("list"))
    .description("list the open presences, oldest first")
    .action((options: ReadOptions) => list(undefined, options));
}

function printPresences(presences: Presence[]): void {
  const rows = presences.map(({ id, holder, actor, ttl, leases, waiting }) => [
    id,
    holder,
    actor,
    ttl ? formatDuration(durationMs(ttl)) : "",
    leases,
    waiting,
  ]);
  printTable(["ID", "HOLDER", "ACTOR", "TTL", "LEASES", "WAITING"], rows);
}
