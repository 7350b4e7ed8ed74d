import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { quorate, repositoryRoot } from "../harness/index.ts";
import { lacks, run } from "./install.ts";

const directory = join(repositoryRoot, "deploy/systemd");
const manual = readFileSync(join(repositoryRoot, "docs/deploy.md"), "utf8");

test.skipIf(lacks("systemd-analyze")).each(readdirSync(directory))(
  "%s passes systemd's check, and its command knows each variable and flag",
  async (name) => {
    const file = join(directory, name);
    // It only warns of a misspelt setting.
    expect((await run("systemd-analyze", ["verify", file])).stderr).not.toContain(name);

    const unit = readFileSync(file, "utf8");
    const [, command] = /^ExecStart=\S+ quorate ([a-z ]+[a-z])/m.exec(unit);
    const [, environmentFile] = /^EnvironmentFile=(.*)/m.exec(unit);
    const documented = manual.split(`# ${environmentFile}\n`)[1].split(/\n\s*(?:\n|```)/)[0];
    const help = (await quorate([...command.split(" "), "--help"])).stdout;
    for (const [setting] of (unit + documented).matchAll(/QUORATE_\w+|(?<!NODE_OPTIONS=)--[a-z-]+/g)) {
      expect(help).toContain(setting);
    }
  },
);
