// Is `quorate serve ROLE` for a test cluster. Most of a service's start goes on loading its code, which this does while
// the credentials are still being made.
import { existsSync } from "node:fs";
import { eventually } from "../local/eventually.ts";

const after = (word: string): string => process.argv[process.argv.indexOf(word) + 1] ?? "";

await Promise.all([
  import("../program.ts"),
  import("@quorate/runtime"),
  after("serve") === "node" ? import("@quorate/node") : import("@quorate/authority"),
]);
await eventually(() => existsSync(after("--credentials")) || !process.connected, {
  timeoutMs: 60_000,
  intervalMs: 10,
  what: "the credentials",
});
await import("../main.ts");
