import { configDefaults, defineConfig } from "vitest/config";

const timeouts = { testTimeout: 90_000, hookTimeout: 90_000 };
// These run the built command. The build happens only if one of them is selected.
const endToEnd = ["test/e2e/**/*.test.ts", "test/faults/*.test.ts", "examples/**/*.test.ts"];
// These take minutes of both cores, so `pnpm test` leaves them to `pnpm test:long`.
const long = ["test/e2e/deploy/*.test.ts", "test/sim/paths.test.ts"];
const built = { globalSetup: "test/e2e/harness/global-setup.ts", ...timeouts };

export default defineConfig({
  test: {
    // Each end-to-end file runs a whole cluster, and more than two at once starve each other's heartbeats.
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: "unit",
          include: ["**/*.test.ts"],
          exclude: [...configDefaults.exclude, ...endToEnd, ...long],
          ...timeouts,
        },
      },
      { test: { name: "e2e", include: endToEnd, exclude: [...configDefaults.exclude, ...long], ...built } },
      { test: { name: "long", include: long, fileParallelism: false, sequence: { groupOrder: 1 }, ...built } },
    ],
  },
});
