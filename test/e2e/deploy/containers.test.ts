import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { composeStory } from "./compose-story.ts";
import { Engine, enginePrograms } from "./engine.ts";
import { buildImage } from "./image.ts";
import { lacks, lacksRoot } from "./install.ts";
import { kubernetesPrograms } from "./kubernetes/control-plane.ts";
import { helmStory } from "./kubernetes/helm-story.ts";

// One file, so that the image is built once.
describe.skipIf(lacksRoot() || lacks(...enginePrograms, "prometheus"))("in containers", { timeout: 300_000 }, () => {
  let scratch: string;
  let engine: Engine;

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), "quorate-containers-"));
    engine = await Engine.start(join(scratch, "engine"));
    await buildImage(engine, scratch);
  }, 600_000);
  afterAll(async () => {
    await engine?.close();
    rmSync(scratch, { recursive: true, force: true });
  });

  describe.skipIf(lacks("docker-compose"))("compose.yaml", () => composeStory(() => engine));
  describe.skipIf(lacks(...kubernetesPrograms, "openssl"))("the Helm chart", () => helmStory(() => engine));
});
