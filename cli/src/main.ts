#!/usr/bin/env node
import { createProgram } from "./program.ts";
import { reportFailure } from "./shared/errors.ts";

// A reader that has seen enough, such as `head`, closes the pipe. That is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") process.exit();
  process.stderr.write(`error: cannot write the output: ${error.message}\n`);
  process.exit(1);
});
process.stderr.on("error", () => {});

// Compose files and shell scripts often set a variable to nothing when they mean to leave it out.
for (const [name, value] of Object.entries(process.env)) {
  if (name.startsWith("QUORATE_") && value === "") delete process.env[name];
}

// The processes of `dev` and `demo` hold a channel to it, which closes however it ends, even by kill -9.
if (process.env.QUORATE_EXIT_WITH_PARENT) {
  const stop = (): void => void process.kill(process.pid, "SIGTERM");
  if (process.connected) process.on("disconnect", stop).channel?.unref();
  else stop();
  delete process.env.QUORATE_EXIT_WITH_PARENT;
}

const args = process.argv.slice(2);
const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;

createProgram()
  .parseAsync(args, { from: "user" })
  .catch((error: unknown) => {
    const status = reportFailure(error, ownArgs.includes("--json"));
    // A service that failed halfway through starting still has sockets and workers open.
    process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
  });
