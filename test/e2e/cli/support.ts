import { connect } from "node:net";
import { onTestFinished } from "vitest";
import { eventually, PortBlock, quorate } from "../harness/index.ts";

/** Starts the CLI, and interrupts it when the test ends. */
export function background(args, options = {}) {
  const command = quorate(args, options);
  onTestFinished(() => {
    command.child.kill("SIGINT");
    return command;
  });
  return command;
}

export async function untilOutput(command, text) {
  const printed = () => command.output.stdout.includes(text) || command.child.exitCode !== null;
  await eventually(printed, { timeoutMs: 60_000 });
  if (!command.output.stdout.includes(text)) throw new Error(`it ended early: ${command.output.stderr}`);
  return command.output.stdout;
}

/** A port for `dev`, with the ten after it free too. */
export async function devPort() {
  const ports = await PortBlock.reserve();
  onTestFinished(() => ports.release());
  return (await ports.take()).split(":")[1];
}

export async function startDev(...args) {
  const command = background(["dev", ...args]);
  const stdout = await untilOutput(command, "Ready.");
  const exports = [...stdout.matchAll(/^export (\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]);
  return { command, stdout, env: Object.fromEntries(exports) };
}

/** Which of the addresses named in the output still accept connections. A zombie keeps its ID, but not its port. */
export async function stillListening(output) {
  const ports = new Set([...output.matchAll(/127\.0\.0\.1:(\d+)/g)].map(([, port]) => Number(port)));
  if (ports.size === 0) throw new Error("the output names no address");
  const accepts = (port) =>
    new Promise((resolve) => {
      const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy() && [port]));
      socket.on("error", () => resolve([]));
    });
  return (await Promise.all([...ports].map(accepts))).flat();
}
