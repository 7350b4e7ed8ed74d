import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { createProgram } from "@quorate/cli/program";
import { operations } from "@quorate/state/operations";
import { expect, onTestFinished, test } from "vitest";
import { importReleased } from "../../released/internals.ts";
import { bundlePath, repositoryRoot } from "../harness/index.ts";
import { release, releasedSdk } from "./support.ts";

const sdkEntry = "libs/client/src/index.ts";

function expectKept(released: string[], current: string[], samples: string[]) {
  expect(released).toEqual(expect.arrayContaining(samples));
  expect(released.filter((each) => !current.includes(each))).toEqual([]);
}

function valuesOf(sdk) {
  const client = sdk.createClient({ urls: ["http://127.0.0.1:1"], token: "unused" });
  onTestFinished(() => client.close());
  const members = (value) => (typeof value !== "object" || value.kind ? [] : Object.keys(value));
  const list = (holder, prefix) =>
    Object.entries(holder).flatMap(([name, value]) => [
      `${prefix}${name}: ${typeof value}`,
      ...members(value).map((member) => `${prefix}${name}.${member}`),
    ]);
  return [...list(sdk, ""), ...list(client, "client.")];
}

test("every value that the released SDK exports is still there", async () => {
  const sdk = await import(pathToFileURL(join(dirname(bundlePath()), "sdk.mjs")).href);
  const samples = ["createClient: function", "Reason.LEASE_HELD", "client.ownership.assignKey"];
  expectKept(valuesOf(releasedSdk), valuesOf(sdk), samples);
});

/** The released files never change, so patterns are enough to read them. */
function releasedTypes(): string[] {
  const read = (path) => readFileSync(join(release.source, path), "utf8");
  const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
  const entry = read(sdkEntry);
  const generated = matches(entry, /\* from "@quorate\/api\/(.*)"/g).map((name) =>
    read(`libs/api/src/quorate/${name}_pb.ts`),
  );
  return [
    ...matches(entry, /type ([A-Z]\w+)/g),
    ...matches(entry, /export type \{ (.*) \}/g).flatMap((names) => names.split(", ")),
    ...generated.flatMap((text) => matches(text, /^export (?:type|enum) (\w+)/gm)),
    "QuorateError",
  ];
}

test("every type that the released SDK exports is still there, with each of its properties", () => {
  const names = releasedTypes();
  expect(names).toEqual(expect.arrayContaining(["ClientOptions", "LeaseOptions", "GetStatusResponse", "Role"]));
  const directory = mkdtempSync(join(repositoryRoot, "node_modules/.cache/types-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const lines = [
    `import type * as Old from ${JSON.stringify(join(release.source, sdkEntry))};`,
    `import type * as New from ${JSON.stringify(join(repositoryRoot, sdkEntry))};`,
    "type Within<Released extends Current, Current> = Released;",
    ...names.map((name) => `export type ${name} = Within<keyof Old.${name}, keyof New.${name}>;`),
  ];
  const project = { extends: join(repositoryRoot, "tsconfig.json"), include: ["check.ts"], exclude: [] };
  writeFileSync(join(directory, "check.ts"), lines.join("\n"));
  writeFileSync(join(directory, "tsconfig.json"), JSON.stringify(project));
  const tsc = join(repositoryRoot, "node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, "--project", directory], { encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});

/** Everything that a command line may say, and everything that it must. */
function grammarOf(command, parent = "") {
  const path = `${parent}${command.name()} `;
  const may = [
    path.trim(),
    ...command.registeredArguments.flatMap(({ variadic, argChoices }, at) =>
      ["", ...(variadic ? ["..."] : []), ...(argChoices ?? [])].map((more) => `argument ${at + 1} ${more}`.trim()),
    ),
    ...command.options.flatMap(({ long, short, envVar, required, argChoices }) => [
      `${long}${required ? " VALUE" : ""}`,
      ...[short, envVar, ...(argChoices ?? [])].filter(Boolean).map((more) => `${long} ${more}`),
    ]),
  ].map((each, at) => (at === 0 ? each : path + each));
  const must = [
    ...command.registeredArguments.filter(({ required }) => required).map((_, at) => `argument ${at + 1}`),
    ...command.options.filter(({ mandatory }) => mandatory).map(({ long }) => long),
  ].map((what) => ({ command: path.trim(), what }));
  const below = command.commands.map((each) => grammarOf(each, path));
  return {
    may: [...may, ...below.flatMap((each) => each.may)],
    must: [...must, ...below.flatMap((each) => each.must)],
  };
}

test("every released command, argument, flag and variable is still there, and none has become required", async () => {
  const released = await importReleased(release, 'export { createProgram } from "@quorate/cli/program";');
  const [before, now] = [grammarOf(released.createProgram()), grammarOf(createProgram())];
  expectKept(before.may, now.may, [
    "quorate member replace argument 3",
    "quorate member remove --keys-to VALUE",
    "quorate serve node --data-dir QUORATE_DATA_DIR",
  ]);
  expect(before.must).toEqual(expect.arrayContaining(now.must.filter(({ command }) => before.may.includes(command))));
});

test("an operation or a field has cluster version 1 exactly if it was released", () => {
  const claimed = Object.entries(operations).flatMap(([name, { version, fields }]) =>
    Object.keys(fields).map((field) => ({ name, field, first: Math.max(version, fields[field]) === 1 })),
  );
  const wasReleased = ({ name, field }) => releasedSdk.OwnershipService.method[name]?.input.field[field] !== undefined;
  expect(claimed).toEqual(claimed.map((each) => ({ ...each, first: wasReleased(each) })));
});
