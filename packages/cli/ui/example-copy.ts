import { rmSync } from "node:fs";
import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NO_MODEL } from "#core/base";
import { performJob } from "#core/jobs/upkeep";
import { clockFrom } from "#local/settings/environment";
import { withWorkingCopy } from "../connection/connect.js";
import { copyExample } from "../init/example.js";
import type { Session } from "../session/session.js";

/** Gives `work` a throwaway copy of the example that already has scores and rules. */
export async function withExampleCopy(session: Session, work: (root: string) => Promise<void>): Promise<void> {
  const root = await realpath(await mkdtemp(join(tmpdir(), "darwin-example-")));
  const remove = (): void => rmSync(root, { recursive: true, force: true });
  // A second Ctrl-C exits without unwinding.
  process.once("exit", remove);
  try {
    await copyExample(root, clockFrom(session.io.env).now());
    await scoreAndConsolidate(session, root);
    await work(root);
  } finally {
    process.off("exit", remove);
    remove();
  }
}

async function scoreAndConsolidate({ io, progress }: Session, root: string): Promise<void> {
  const context = { env: { DARWIN_NOW: io.env.DARWIN_NOW, DARWIN_MODEL: NO_MODEL }, progress, signal: io.signal };
  await withWorkingCopy(root, context, (copy) =>
    copy.synced(() => performJob(copy.team, "scoring", {}).then(() => performJob(copy.team, "consolidation", {}))),
  );
}
