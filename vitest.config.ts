import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Vitest would leave one of two cores idle, and most tests wait on other processes.
    maxWorkers: 2,
    // Limits for a hang, not for speed: a test may be the first to need a program installed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    unstubEnvs: true,
    // Each AWS connection would parse a machine's whole bundle, which was half of those tests' time.
    env: { CHECKPOINT_DISABLE: "1", AWS_EC2_METADATA_DISABLED: "true", AWS_CA_BUNDLE: "" },
  },
});
