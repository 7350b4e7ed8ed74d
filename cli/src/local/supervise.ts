import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Role } from "@quorate/api/v1/roster";
import type { Client } from "@quorate/client";
import { eventually } from "./eventually.ts";
import { LocalCluster, type LocalClusterOptions } from "./local-cluster.ts";

interface Supervision extends Pick<LocalClusterOptions, "env"> {
  /** Default: a temporary directory, deleted at exit. */
  dir?: string | undefined;
  /** The exit status after Ctrl-C. */
  interrupted: number;
}

/** Runs `use` with a cluster made of copies of this program, and stops them however `use` ends. */
export async function supervise(options: Supervision, use: (cluster: LocalCluster) => Promise<void>): Promise<void> {
  const signalled = new Promise<"signal">((stop) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop("signal"));
  });
  const dir = options.dir === undefined ? mkdtempSync(join(tmpdir(), "quorate-")) : resolve(options.dir);
  if (options.dir === undefined) process.on("exit", () => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  const cluster = new LocalCluster({ program: process.argv[1] ?? "", dir, env: options.env });

  const end = await Promise.race([signalled, use(cluster)]).finally(() =>
    cluster.close(options.dir === undefined ? "kill" : "stop"),
  );
  if (end === "signal") process.exit(options.interrupted);
}

/** Waits until the nodes have joined and automatic promotion has done its work. */
export async function awaitFormation(client: Client, members: number, voters: number): Promise<void> {
  const formed = async (): Promise<boolean> => {
    const status = await client.membership.getStatus({});
    const voting = status.members.filter(({ role }) => role === Role.VOTER).length;
    return !status.stale && !status.transition && status.members.length >= members && voting >= voters;
  };
  await eventually(formed, { what: `${members} nodes to join and ${voters} to vote` });
}
