import { join } from "node:path";
import { root } from "./bundle.mjs";
import { buildNoting } from "./notices.mjs";

const source = (name) => join(root, "cli/src/test-cluster", name);

/** What `quorate/testing` runs in other processes. They are bundled with the command, and share its chunks. */
export const testingPrograms = { "testing-keeper": source("keeper.ts"), "testing-service": source("service.ts") };

/**
 * Writes testing.mjs and testing.cjs. Each uses the SDK of its own kind beside it, which is the one that the
 * application gets, so `instanceof QuorateError` holds.
 */
export async function buildTesting(outdir) {
  const ownUrl = {
    define: { "import.meta.url": "__ownUrl" },
    banner: { js: '"use strict";\nconst __ownUrl = require("node:url").pathToFileURL(__filename).href;' },
  };
  for (const [format, extension] of Object.entries({ esm: "mjs", cjs: "cjs" })) {
    const sdk = { path: `./sdk.${extension}`, external: true };
    await buildNoting({
      entryPoints: [source("index.ts")],
      outfile: join(outdir, `testing.${extension}`),
      absWorkingDir: root,
      bundle: true,
      format,
      platform: "node",
      target: "node20",
      plugins: [{ name: "sdk", setup: ({ onResolve }) => onResolve({ filter: /^@quorate\/client$/ }, () => sdk) }],
      logLevel: "warning",
      ...(format === "cjs" && ownUrl),
    });
  }
}
