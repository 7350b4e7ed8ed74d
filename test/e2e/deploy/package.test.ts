import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { repositoryRoot } from "../harness/index.ts";
import { copySources, installNpm12, npmEnvironment, run } from "./install.ts";

const scratch = mkdtempSync(join(tmpdir(), "quorate-package-"));
const source = join(scratch, "source");
let env: NodeJS.ProcessEnv;

beforeAll(async () => {
  env = await npmEnvironment(scratch);
  env.PATH = `${await installNpm12(join(scratch, "npm"), env)}:${env.PATH}`;
  await copySources(source);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const program = `
import { createClient, type Lease, QuorateError, Role } from "quorate";

const client = createClient({ urls: ["http://127.0.0.1:7400"], token: "unused" });

export async function typed(): Promise<[bigint, Lease | undefined, boolean]> {
  const { members } = await client.membership.getStatus({});
  // @ts-expect-error An epoch is a bigint. If the types had decayed to any, this line would pass.
  const { lease } = await client.ownership.renewLease({ name: "job", epoch: "1" });
  return [await client.withLease("job", { ttl: 5000 }, ({ epoch }) => epoch), lease, members[0]?.role === Role.VOTER];
}

await client.close();
await typed().catch((error: unknown) => console.log(error instanceof QuorateError && error.reason));
`;

const commonJs = `
import { createClient, QuorateError } from "quorate";

async function main(): Promise<void> {
  await using client = createClient({ urls: ["http://127.0.0.1:7400"], token: async () => "unused" });
  await client.close();
  // @ts-expect-error An epoch is a bigint.
  await client.ownership.renewLease({ name: "job", epoch: "1" });
}

main().catch((error: unknown) => console.log(error instanceof QuorateError && error.reason));
`;

const testing = `
import { QuorateError } from "quorate";
import { startCluster } from "quorate/testing";

async function main(): Promise<void> {
  await using cluster = await startCluster();
  // @ts-expect-error A name is a string.
  void (() => cluster.client().ownership.getLease({ name: 1 }));
  await cluster.client().ownership.getLease({ name: "job" });
}

main().catch((error: unknown) => console.log(error instanceof QuorateError && error.reason));
`;

async function gitUrl(): Promise<string> {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Sources"]]) {
    await run("git", args, { cwd: source });
  }
  return `git+${pathToFileURL(source)}`;
}

// The image's build packs a tarball and installs it globally.
test("an install with npm 12 has the demo, the protos, a typed SDK and test clusters", {
  timeout: 600_000,
}, async () => {
  const cwd = join(scratch, "project");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  const demo = () => run(join(cwd, "node_modules/.bin/quorate"), ["demo"], { cwd, env });
  await run("npm", ["install", "--allow-git=root", await gitUrl()], { cwd, env });
  const { stderr } = await demo().catch((error) => error);
  const advice = [...stderr.matchAll(/`npm ([^`]+)`/g)].map(([, args]) => args);
  expect(advice).toEqual(["approve-scripts better-sqlite3", "rebuild better-sqlite3"]);
  for (const args of advice) await run("npm", args.split(" "), { cwd, env });
  await demo();

  const notices = readFileSync(join(cwd, "node_modules/quorate/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["commander", "jose", "preact"])
    expect(notices).toMatch(new RegExp(`^${name} .*, under MIT\n[^=]*Copyright`, "m"));
  expect(existsSync(join(cwd, "node_modules/quorate/proto/quorate/v1/ownership.proto"))).toBe(true);

  writeFileSync(join(cwd, "main.ts"), program);
  writeFileSync(join(cwd, "main.cts"), commonJs);
  for (const file of ["testing.ts", "testing.cts"]) writeFileSync(join(cwd, file), testing);
  const tsc = join(repositoryRoot, "node_modules/.bin/tsc");
  for (const module of ["node16", "nodenext"]) {
    const files = ["main.ts", "main.cts", "testing.ts", "testing.cts"];
    const args = ["--strict", "--module", module, "--target", "es2022", ...files];
    expect((await run(tsc, args, { cwd }).catch((error) => error)).stdout).toBe("");
  }
  // The flag stands for a loader, such as Jest's, that cannot require an ES module.
  for (const [file, output] of Object.entries({ main: "CANCELED\n", testing: "UNKNOWN_KEY\n" })) {
    for (const args of [[`${file}.js`], [`${file}.cjs`], ["--no-experimental-require-module", `${file}.cjs`]]) {
      expect((await run(process.execPath, args, { cwd })).stdout).toBe(output);
    }
  }
});
