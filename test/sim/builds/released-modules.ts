import { createHash } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { threadId } from "node:worker_threads";
import { repositoryRoot } from "../../e2e/harness/root.ts";
import { buildRelease } from "../../released/build.ts";

/** Resolved in the released commit's `test` package, so every import is that commit's own. */
const entry = `
import * as control from "@quorate/api/internal/v1/control";
import * as peer from "@quorate/api/internal/v1/peer";
import * as identity from "@quorate/api/storage/v1/identity";
import * as log from "@quorate/api/storage/v1/log";
import * as snapshot from "@quorate/api/storage/v1/snapshot";
import * as membership from "@quorate/api/v1/membership";
import * as ownership from "@quorate/api/v1/ownership";
export const schemas = [control, peer, identity, log, snapshot, membership, ownership];
export * as protobuf from "@bufbuild/protobuf";
export * as envelopeCodec from "../services/node/src/peers/envelope-codec.ts";
export { createAuthority } from "@quorate/authority/logic";
export { startNode } from "@quorate/node/logic";
export { toPages } from "@quorate/state";
`;

const options = {
  bundle: true,
  platform: "node",
  mainFields: ["module", "main"],
  banner: { js: '"use strict";' },
  logLevel: "error",
};

/**
 * Bundles the released logic once a checkout, and loads it. It is loaded at run time, and synchronously, so that
 * no bundler of the simulator takes it in and no planted bug reaches it.
 */
export function loadReleasedModules() {
  const load = createRequire(join(repositoryRoot, "package.json"));
  const { source } = buildRelease();
  const recipe = createHash("sha256")
    .update(JSON.stringify([entry, options]))
    .digest("hex");
  const file = join(source, "..", `logic-${recipe.slice(0, 12)}.cjs`);
  if (!existsSync(file)) {
    const outfile = `${file}.${process.pid}.${threadId}`;
    const stdin = { contents: entry, resolveDir: join(source, "test") };
    load("esbuild").buildSync({ ...options, stdin, outfile });
    renameSync(outfile, file);
  }
  return load(file);
}
