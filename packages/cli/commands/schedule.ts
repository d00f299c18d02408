import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { ROUTES } from "#api/routes/index";
import type { SweepOptions } from "#core/jobs/improve";
import { crontabFor } from "#local/crontab";
import { tickFolder } from "#local/working-copy/tick";
import { findRoot } from "#local/working-copy/working-copy";
import type { Session } from "../session/session.js";
import { dueView, scheduleView } from "../views/schedule.js";

export function addScheduleCommand(program: Command, session: Session): void {
  program
    .command("schedule")
    .description("what runs when, and the line that has cron run it")
    .action(async () => {
      const shown = await session.call(ROUTES.getSchedule);
      const darwin = [process.execPath, fileURLToPath(new URL("../main.js", import.meta.url))];
      const command = [...darwin, "run", "--due", "--workspace", await findRoot(session.folder)];
      const crontab = (await session.login()) ? null : crontabFor(command, session.io.env, session.io.cwd);
      session.print({ ...shown, crontab }, scheduleView);
    });
}

/** `darwin run --due`. Cron mails whatever is printed, so only what a person should hear of is. */
export async function runDue(session: Session, options: SweepOptions): Promise<void> {
  session.progress.keepOutOfLogs();
  if (await session.login()) return syncQuietly(session);
  // The jobs are one run: they share its budget, and give up on a model together.
  const shared = { ...options, id: randomUUID() };
  const { jobs, events } = await session.withWorkingCopy((copy) => tickFolder(copy, shared));
  const { skills = [], modelCalls = 0 } = jobs.find(({ job }) => job === "sweep") ?? {};
  const ran = jobs.map(({ job, problems, failure }) => ({ job, problems, failure: failure?.message ?? null }));
  session.print({ skills, modelCalls, jobs: ran, events }, dueView);
  if (jobs.some(({ failure }) => failure?.isInput)) session.exitCode = 2;
  session.failIf(
    jobs.some(({ failure, problems }) => failure !== null || problems.length > 0) ||
      events.some(({ type }) => type === "trial.failed" || type === "revert.failed"),
  );
}

/** A server keeps its own schedule, so all that cron has to do for a folder that is logged in is keep it in step. */
async function syncQuietly(session: Session): Promise<void> {
  const { impliedSync } = await import("../connection/implied-sync.js");
  const { sendSignals } = await import("#client/signals");
  const { isWhole } = await session.withLink((link) =>
    impliedSync(link, true).then((synced) => sendSignals(link).then(() => synced)),
  );
  session.print({ skills: [], modelCalls: 0, jobs: [], events: [] }, dueView);
  session.failIf(!isWhole);
}
