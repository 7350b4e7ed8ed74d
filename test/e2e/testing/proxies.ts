import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { splitAddress } from "@quorate/runtime";
import { onTestFinished } from "vitest";
import { eventually } from "../harness/index.ts";
import { scratchDirectory } from "./access.ts";

// Debian installs them where only root's PATH looks.
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };

/** In CI a test is never skipped, so a missing proxy fails it. */
export const lacksProxy = (program) => !process.env.CI && spawnSync(program, ["-v"], { env }).error !== undefined;

/** One nginx process on loopback, whose `grpc_pass` goes to the given authorities in turn. */
export async function startNginx(cluster, authorities) {
  const address = await cluster.ports.take();
  const servers = `upstream quorate { ${authorities.map((each) => `server ${each.address};`).join(" ")} }
    server { listen ${address} http2; location /quorate.v1. { grpc_pass grpc://quorate; } }`;
  return { url: `http://${address}`, log: await runNginx(servers, address) };
}

/** `servers` is the inside of the `http` block. Gives a function that reads the log. */
export async function runNginx(servers, address) {
  const dir = scratchDirectory();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(dir, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log error.log info;
    events { worker_connections 2048; }
    http { access_log off; ${temporary.join(" ")}\n${servers}\n}`,
  );
  await runUntilTestEnds("nginx", ["-p", dir, "-c", "nginx.conf", "-e", "error.log"], address);
  return () => readFileSync(join(dir, "error.log"), "utf8");
}

export async function runHaproxy(configuration, address) {
  const file = join(scratchDirectory(), "haproxy.cfg");
  writeFileSync(file, configuration);
  await runUntilTestEnds("haproxy", ["-db", "-n", "2048", "-f", file], address);
}

async function runUntilTestEnds(program, args, address) {
  const child = spawn(program, args, { env, stdio: "inherit" });
  await once(child, "spawn");
  const exited = once(child, "exit");
  onTestFinished(async () => void (child.kill("SIGKILL") && (await exited)));
  await eventually(async () => {
    const socket = connect(splitAddress(address));
    await once(socket, "connect");
    socket.destroy();
  });
}
