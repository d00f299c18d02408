import { onTestFinished } from "vitest";
import { EmbeddedStore } from "#local/adapters/embedded-store";
import { modelsFor } from "#local/local-models";
import { clockFrom } from "#local/settings/environment";

/** The team behind a workspace's own store, for tests that go through the jobs and tamper with a port. */
export async function embeddedTeam(ws) {
  const store = await EmbeddedStore.open(ws.path(".darwin"));
  onTestFinished(() => store.close());
  const context = { env: ws.env, progress: { update() {}, warn() {} }, signal: new AbortController().signal };
  return store.team("local", {
    ...context,
    clock: { ...clockFrom(ws.env), sleep: async () => {} },
    models: modelsFor(ws.root, context),
  });
}
