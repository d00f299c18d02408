import type { Command } from "commander";
import { approve, reject, revert } from "#core/jobs/decide";
import type { Session } from "../session.js";
import { decidedView, revertView } from "../views/trial.js";

const WAITING = "the id of a trial or a rule, or a skill that has one waiting";

export function addDecisionCommands(program: Command, session: Session): void {
  program.commandsGroup("Decide:");

  program
    .command("approve")
    .description("promote an edit that waits for you, or release a rule")
    .argument("<target>", WAITING)
    .action(async (target: string) => {
      const result = await session.inWorkspace((team) => approve(team, target, session.person));
      session.print(result, decidedView);
      session.failIf("trial" in result && (result.trial.verdict !== "promoted" || result.trial.revert !== null));
    });

  program
    .command("reject")
    .description("turn down an edit or a rule")
    .argument("<target>", WAITING)
    .option("--reason <text>", "why, for the history")
    .action(async (target: string, { reason }: { reason?: string }) =>
      session.print(await session.inWorkspace((team) => reject(team, target, session.person, reason)), decidedView),
    );

  program
    .command("revert")
    .description("take a promotion out again")
    .argument("<target>", "a trial's id, or a skill for its newest promotion")
    .option("--reason <text>", "why, for the rollback log")
    .action(async (target: string, { reason }: { reason?: string }) => {
      const trial = await session.inWorkspace((team) => revert(team, target, session.person, reason));
      session.print({ trial }, (result, paint) => revertView(result.trial, paint));
      session.failIf(!trial.revert?.at);
    });
}
