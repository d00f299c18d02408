import { Workspace } from "#core/workspace";
import { findRoot } from "#local/working-copy/working-copy";
import { inScratchStore } from "../session/scratch-store.js";
import type { Session } from "../session/session.js";
import { type CheckResult, checkOutputs, checkOutputsFolder, type OutputFile } from "./check-outputs.js";
import { reportPathFor, saveReport } from "./junit.js";
import { checkView, outputTests } from "./view.js";

export interface CheckOptions {
  skill?: string | undefined;
  min?: number | undefined;
  junit?: string | undefined;
}

/** `darwin score --min`. It goes by the checkout's own files, logged in or not, since those are what CI is testing. */
export async function runCheck(session: Session, given: readonly OutputFile[], options: CheckOptions): Promise<void> {
  const { io, progress } = session;
  const root = await findRoot(session.folder);
  const reportPath = await reportPathFor(io.cwd, options.junit);
  const context = { env: io.env, progress, signal: io.signal };
  const result = await inScratchStore(root, context, async ({ team }): Promise<CheckResult> => {
    const workspace = await Workspace.currentWithSettings(team);
    const min = options.min ?? workspace.settings.threshold;
    const skill = options.skill === undefined ? undefined : workspace.skill(options.skill).name;
    const results = await (skill !== undefined && given.length > 0
      ? checkOutputs(team, skill, given, min)
      : checkOutputsFolder(team, root, workspace, skill, min));
    const problems = results.flatMap(({ skill, reason }) => (reason === undefined ? [] : { skill, message: reason }));
    const passed = results.length > 0 && results.every(({ outcome }) => outcome === "passed");
    return { results, problems, reverts: [], min, passed };
  });
  if (reportPath !== undefined) await saveReport(reportPath, outputTests(result));
  session.print(result, checkView);
  session.failIf(!result.passed);
}
