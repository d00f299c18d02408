import { defineConfig } from "vitest/config";
import { SlowestFirst } from "./test/support/slowest-first.js";

const conditions = ["darwin-source", "node"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    testTimeout: 120_000,
    // Removing an installed tree is slow.
    hookTimeout: 120_000,
    maxWorkers: "100%",
    sequence: { sequencer: SlowestFirst },
    // Most of what the tests allocate dies young, given room.
    execArgv: ["--max-semi-space-size=64"],
    // No test may reach AWS, whatever the machine's own settings are.
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_ENDPOINT_URL: "http://127.0.0.1:9",
      AWS_REGION: "us-east-1",
      AWS_PROFILE: "",
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
      TZ: "UTC",
    },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          isolate: false,
          setupFiles: ["test/support/fresh-modules.ts"],
          include: [
            "packages/**/*.test.ts",
            "test/{end-to-end,contracts,service,hosted,adapters,stack,simulation,stores}/*.test.ts",
          ],
        },
      },
      {
        extends: true,
        test: { name: "emulator", include: ["test/emulator/*.test.ts"], testTimeout: 240_000 },
      },
      { extends: true, test: { name: "browser", include: ["test/browser/*.test.ts"], testTimeout: 240_000 } },
      { extends: true, test: { name: "clients", include: ["test/clients/*.test.ts"], testTimeout: 240_000 } },
      { extends: true, test: { name: "gemini", include: ["test/clients/gemini/*.test.ts"], testTimeout: 240_000 } },
      { extends: true, test: { name: "corpus", include: ["test/corpus/*.test.ts"] } },
      { extends: true, test: { name: "install", include: ["test/install/*.test.ts"], testTimeout: 480_000 } },
      { extends: true, test: { name: "model", include: ["test/real-model/*.test.ts"], testTimeout: 900_000 } },
    ],
  },
});
