import { configDefaults, defineConfig } from "vitest/config";

const timeouts = { testTimeout: 90_000, hookTimeout: 90_000 };
// These run the built command. The build happens only if one of them is selected.
const endToEnd = ["test/e2e/**/*.test.ts", "examples/**/*.test.ts"];
// These install, flood or injure for minutes, so `pnpm test` leaves them to `pnpm test:long`.
const long = [
  "test/e2e/{console,deploy}/*.test.ts",
  "test/e2e/{many-watches,ownership-faults,restarts,edge/floods,examples/counting,oncall/alerts,oncall/doctor}.test.ts",
  "test/e2e/{recovery,recovery-files,falling-epochs,audit-histories,odd-machines}.test.ts",
  "test/e2e/policy/{self-healing,rebalancing}.test.ts",
  "test/faults/*.test.ts",
];
const containers = ["test/e2e/deploy/containers.test.ts"];
// Node parses these at every start, which can double the time of a command. The tests trust only their own CAs.
const env = { NODE_EXTRA_CA_CERTS: "" };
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
      { test: { name: "e2e", include: endToEnd, exclude: [...configDefaults.exclude, ...long], env, ...built } },
      // The longest file by far. Projects start in the order of their names, so it runs beside the others and not after them.
      { test: { name: "containers", include: containers, ...built } },
      { test: { name: "long", include: long, exclude: containers, ...built } },
    ],
  },
});
