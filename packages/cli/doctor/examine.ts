import { InterruptedError, messageOf } from "#core/base";
import { stopIfInterrupted } from "#core/teams";
import { redact } from "#core/text";
import { Workspace } from "#core/workspace";
import { findRoot } from "#local/working-copy/working-copy";
import { inScratchStore } from "../session/scratch-store.js";
import type { Session } from "../session/session.js";
import { checkFiles } from "./files.js";
import { type Finding, fault, type Setup, warning } from "./finding.js";
import { checkGuards } from "./guards.js";
import { checkHooks } from "./hooks.js";
import { checkModels } from "./models.js";
import { checkSchedule } from "./schedule.js";
import { checkSearch } from "./search.js";
import { checkServer } from "./server.js";
import { checkStore } from "./store.js";

export interface DoctorReport {
  workspace: string;
  /** No finding is a fault. */
  healthy: boolean;
  findings: (Finding & { area: string })[];
}

export async function examine(session: Session, mayCall: boolean): Promise<DoctorReport> {
  const root = await findRoot(session.folder);
  // A login that can't be read is the server check's to report.
  const isLoggedIn = await session.login().then(Boolean, () => true);
  const passedOver = new Set<string>();
  const progress = { update: () => {}, warn: (message: string) => void passedOver.add(message) };
  const context = { env: session.io.env, progress, signal: session.io.signal };
  const checks: [area: string, check: (setup: Setup) => Promise<Finding[]>][] = [
    ["workspace", checkFiles],
    [
      "workspace",
      async () => [...passedOver].map((each) => warning("files", each, "Rename, move or shrink the file.")),
    ],
    ["workspace", checkStore],
    ["automation", checkHooks],
    ["automation", checkGuards],
    ["automation", checkSchedule],
    ["models", (setup) => checkModels(setup, mayCall)],
    ["models", checkSearch],
    ["server", checkServer],
  ];
  const findings: DoctorReport["findings"] = [];
  await inScratchStore(root, context, async (scratch) => {
    const setup = { ...scratch, ...context, root, isLoggedIn, workspace: await Workspace.current(scratch.team) };
    for (const [area, check] of checks) {
      const found = await check(setup).catch((error: unknown) => {
        if (error instanceof InterruptedError) throw error;
        return [
          fault(area, `A check could not finish: ${messageOf(error)}`, 'Mend that, and run "darwin doctor" again.'),
        ];
      });
      stopIfInterrupted(scratch.team);
      findings.push(...found.map((each) => ({ area, ...each, message: redact(each.message) })));
    }
  });
  return { workspace: root, healthy: findings.every(({ status }) => status !== "fault"), findings };
}
