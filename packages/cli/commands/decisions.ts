import type { Command } from "commander";
import { InputError } from "#core/errors";
import type { Decided } from "#core/jobs/decide";
import type { RuleDecision } from "#core/jobs/decide-rules";
import { isProposalId } from "#core/records/proposal";
import type { Session } from "../session.js";
import { assignedView, decidedRulesView } from "../views/memory.js";
import { decidedView, revertView } from "../views/trial.js";

import { addReviewCommand, namesIn } from "./review.js";

const WAITING =
  "the id of a trial, a draft, an action or a held correction; the ids of rules or of proposals; or a skill that has one waiting";

export function addDecisionCommands(program: Command, session: Session): void {
  addReviewCommand(program, session);

  /** Decides on the rules or proposals if there are several, and otherwise gives the one target. */
  async function loneTarget(
    targets: string[],
    held: boolean | undefined,
    decision: RuleDecision["decision"],
  ): Promise<string | undefined> {
    if (Boolean(held) === targets.length > 0) throw new InputError(`Name what to ${decision}, or give --held.`);
    if (targets.length === 1) return targets[0];
    if (!held && targets.every(isProposalId)) {
      await decideProposals([...new Set(targets)], decision);
      return undefined;
    }
    const other = targets.find((target) => !target.startsWith("r-"));
    if (other)
      throw new InputError(`Only rules, or only proposals, can be decided several at once, and ${other} is no rule.`);
    const rules = held ? "held" : targets;
    session.print(await session.inLoop((loop) => loop.decideRules({ rules, decision })), decidedRulesView);
    return undefined;
  }

  /** One that is refused holds up no other. */
  async function decideProposals(ids: readonly string[], decision: RuleDecision["decision"]): Promise<void> {
    const decided: Decided[] = [];
    await session.inLoop(async (loop) => {
      for (const id of ids) {
        try {
          decided.push(await (decision === "approve" ? loop.approve(id) : loop.reject(id, undefined)));
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          session.progress.warn(error.message);
          session.exitCode = 2;
        }
      }
    });
    session.print({ decided }, (shown, paint) => shown.decided.flatMap((each) => decidedView(each, paint)));
  }

  program
    .command("approve")
    .description(
      "keep a proposal, promote an edit that waits for you, add drafted checks, release rules, or put them in the instructions",
    )
    .argument("[targets...]", WAITING)
    .option("--held", "every held rule")
    .option(
      "--without <ids>",
      `a proposal without its "check"; or an offer without these rules, which stay told`,
      namesIn,
    )
    .action(async (targets: string[], { held, without }: { held?: boolean; without?: string[] }) => {
      if (without && (targets.length !== 1 || without.length === 0))
        throw new InputError(
          '--without takes one offer and its rules, as in "darwin approve CLAUDE.md --without r-…,r-…".',
        );
      const target = await loneTarget(targets, held, "approve");
      if (target === undefined) return;
      const result = await session.inLoop((loop) => loop.approve(target, without));
      session.print(result, decidedView);
      session.failIf("trial" in result && (result.trial.verdict !== "promoted" || result.trial.revert !== null));
    });

  program
    .command("reject")
    .description("turn down a proposal, an edit, a draft or rules")
    .argument("[targets...]", WAITING)
    .option("--held", "every held rule")
    .option("--reason <text>", "why, for the history")
    .action(async (targets: string[], { held, reason }: { held?: boolean; reason?: string }) => {
      const target = await loneTarget(targets, held, "reject");
      if (target !== undefined) session.print(await session.inLoop((loop) => loop.reject(target, reason)), decidedView);
    });

  program
    .command("assign")
    .description("say who a correction or a rule is for")
    .argument("<id>", "of a correction or a rule")
    .option("--skill <name>", "one skill")
    .option("--agent <name>", "one agent")
    .option("--all", "all agents")
    .action(async (target: string, { skill, agent, all }: { skill?: string; agent?: string; all?: boolean }) => {
      if ([skill, agent?.trim(), all].filter(Boolean).length !== 1)
        throw new InputError("Give one of --skill, --agent and --all.");
      session.print(await session.inLoop((loop) => loop.assign({ target, skill, agent })), assignedView);
    });

  program
    .command("revert")
    .description("take a promotion out again")
    .argument("<target>", "a trial's id, or a skill for its newest promotion")
    .option("--reason <text>", "why, for the rollback log")
    .action(async (target: string, { reason }: { reason?: string }) => {
      const trial = await session.inLoop((loop) => loop.revert(target, reason));
      session.print({ trial }, (result, paint) => revertView(result.trial, paint));
      session.failIf(!trial.revert?.at);
    });
}
