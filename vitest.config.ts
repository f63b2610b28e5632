import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Waits end on a state. This limit only keeps a failing test from hanging, so it allows for a busy machine.
    expect: { poll: { timeout: 30_000 } },
    env: {
      AWS_ACCESS_KEY_ID: "AKIDWAYBILLTEST",
      AWS_SECRET_ACCESS_KEY: "not-a-secret",
      AWS_EC2_METADATA_DISABLED: "true",
    },
  },
});
