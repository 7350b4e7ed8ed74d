import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repositoryRoot } from "../harness/index.ts";
import type { Engine } from "./engine.ts";
import { installNpm12, npmEnvironment, pathOf, run } from "./install.ts";

export const image = "localhost/quorate:test";

const base = "docker.io/library/node:24-bookworm";
const tools = ["node", "env", "install", "sleep", "grep", "cat", "prometheus"];
const trustedCas = "/etc/ssl/certs/ca-certificates.crt";

/** Builds deploy/Dockerfile, both stages. No image is pulled: its base is made of this machine's programs. */
export async function buildImage(engine: Engine, scratch: string): Promise<void> {
  await importBase(engine, join(scratch, "base"));
  const dockerfile = join(repositoryRoot, "deploy/Dockerfile");
  const options = ["--format", "docker", "--pull=never", "--network", "host", "--tag", image, "--file", dockerfile];
  await engine.exec(["podman", "build", ...options, repositoryRoot], { online: true });
}

/** An image that has this name, and runs something else in its place. */
export async function standIn(engine: Engine, name: string, entrypoint: string[]): Promise<void> {
  const container = (await engine.podman("create", base, "sh")).trim();
  const changes = [`ENTRYPOINT ${JSON.stringify(entrypoint)}`, "CMD []"].flatMap((change) => ["--change", change]);
  await engine.podman("commit", "--format", "docker", ...changes, container, `docker.io/${name}`);
  await engine.podman("rm", container);
}

async function importBase(engine: Engine, root: string): Promise<void> {
  const put = (from: string, to = from) => cpSync(from, join(root, to), { dereference: true });
  for (const to of ["/bin/sh", ...tools.map((tool) => `/usr/bin/${tool}`)]) {
    const from = pathOf(to.slice(dirname(to).length + 1));
    put(from, to);
    const { stdout } = await run("ldd", [from]).catch((staticallyLinked) => staticallyLinked);
    for (const [library] of stdout.matchAll(/\/\S+/g)) put(library);
  }
  put(trustedCas);
  mkdirSync(join(root, "tmp"), { mode: 0o1777 });
  mkdirSync(join(root, "root"));
  writeFileSync(join(root, "etc/passwd"), "root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n");
  writeFileSync(join(root, "etc/group"), "root:x:0:\nnode:x:1000:\n");
  await installNpm12(join(root, "npm"), await npmEnvironment(root));
  const registry = (await run("npm", ["config", "get", "registry"])).stdout.trim();
  writeFileSync(join(root, "root/.npmrc"), `registry=${registry}\ncafile=${trustedCas}\naudit=false\n`);

  await run("tar", ["-cf", `${root}.tar`, "."], { cwd: root });
  const variables = [
    "PATH=/npm/node_modules/.bin:/usr/bin:/bin",
    "npm_config_better_sqlite3_local_prebuilds=/prebuilds",
  ];
  await engine.podman("import", ...variables.flatMap((each) => ["--change", `ENV ${each}`]), `${root}.tar`, base);
  await engine.podman("tag", base, `${base}-slim`);
}
