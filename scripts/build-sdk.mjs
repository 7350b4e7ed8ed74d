import { execFileSync } from "node:child_process";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, posix, relative, sep } from "node:path";
import { root } from "./bundle.mjs";
import { buildNoting } from "./notices.mjs";

/**
 * Writes sdk.mjs, and sdk.cjs for loaders that cannot `require` an ES module. The RPC libraries stay outside them, so
 * that an application and the SDK share one copy.
 */
export async function buildSdk(outdir) {
  for (const [format, name] of Object.entries({ esm: "sdk.mjs", cjs: "sdk.cjs" })) {
    await buildNoting({
      entryPoints: [join(root, "libs/client/src/index.ts")],
      outfile: join(outdir, name),
      absWorkingDir: root,
      bundle: true,
      format,
      platform: "node",
      target: "node20",
      external: ["@bufbuild/protobuf", "@connectrpc/connect", "@connectrpc/connect-node"],
      logLevel: "warning",
    });
  }
}

/**
 * Writes the declarations of the SDK and of `quorate/testing` to types/. The workspace's packages are not published, so
 * their names become paths.
 */
export async function buildSdkTypes(outdir) {
  const types = join(outdir, "types");
  await rm(types, { recursive: true, force: true });
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  for (const [project, target] of [
    ["libs/client/tsconfig.types.json", types],
    ["cli/tsconfig.types.json", join(types, "testing")],
  ]) {
    const args = [tsc, "--project", join(root, project), "--outDir", target];
    execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });
  }

  const files = await readdir(types, { recursive: true });
  for (const file of files.filter((name) => name.endsWith(".d.ts")).map((name) => join(types, name))) {
    const api = relative(dirname(file), join(types, "api/src/quorate")).replaceAll(sep, posix.sep);
    const text = (await readFile(file, "utf8"))
      .replaceAll(/"@quorate\/api\/([\w/]+)"/g, `"${api}/$1_pb.js"`)
      .replaceAll('"@quorate/client"', '"../client/src/index.js"')
      .replaceAll(/(from "\.[^"]*)\.ts"/g, '$1.js"');
    await writeFile(file, text);
  }

  // TypeScript takes a declaration's kind of module from the nearest package.json.
  const commonJs = join(outdir, "types-cjs");
  await rm(commonJs, { recursive: true, force: true });
  await cp(types, commonJs, { recursive: true });
  await writeFile(join(commonJs, "package.json"), '{ "type": "commonjs" }\n');
}
