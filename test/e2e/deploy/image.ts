import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "../harness/index.ts";
import { copySources, npmEnvironment, run } from "./install.ts";

/** What a container needs of the image. */
export interface Image {
  path: string;
  entrypoint: string[];
}

const linesOf = (file: string): string[] => readFileSync(join(repositoryRoot, file), "utf8").split("\n");

/** Runs the Dockerfile's build stage on what .dockerignore lets through, with /opt under `scratch`. */
export async function buildImage(scratch: string): Promise<Image> {
  const allowed = linesOf(".dockerignore").flatMap((line) => (line.startsWith("!") ? [line.slice(1)] : []));
  const cwd = join(scratch, "context");
  await copySources(cwd, (file) => allowed.some((path) => file === path || file.startsWith(`${path}/`)));

  const lines = linesOf("deploy/Dockerfile").map((line) => line.replaceAll("/opt/", `${scratch}/opt/`));
  const argumentsOf = (instruction: string, stage = lines): string[] =>
    stage.filter((line) => line.startsWith(instruction)).map((line) => line.slice(instruction.length));
  const buildStage = lines.slice(
    0,
    lines.findLastIndex((line) => line.startsWith("FROM ")),
  );
  const env = await npmEnvironment(scratch);
  for (const command of argumentsOf("RUN ", buildStage)) await run("sh", ["-c", command], { cwd, env });

  return {
    path: argumentsOf("ENV PATH=")[0].replace("$PATH", process.env.PATH),
    entrypoint: JSON.parse(argumentsOf("ENTRYPOINT ")[0]),
  };
}
