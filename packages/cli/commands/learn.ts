import { type Command, Option } from "commander";
import type { ProposalReport } from "#core/memory/proposal-report";
import { askInTerminal } from "../ask.js";
import type { LearnOptions } from "../learn/learn-chats.js";
import type { Session } from "../session.js";
import { learnSummary, learnView, proposalView } from "../views/learn.js";
import { decidedView } from "../views/trial.js";
import { budgeted } from "./loop.js";

export function addLearnCommand(program: Command, session: Session): void {
  budgeted(
    program
      .command("learn")
      .description("read this project's chats, and propose the rules that you gave in them")
      .argument("[paths...]", "transcripts, or folders of them (default: this project's, from Claude Code and Codex)")
      .option("--yes", "agree to send the chats to the model; it keeps no proposal for you")
      .option("--corrections-only", "keep no trace once it has been read")
      .addOption(new Option("--share-traces", "send these chats to the team's server").conflicts("correctionsOnly")),
  ).action(async (paths: string[], options: LearnOptions) => {
    const { learnChats } = await import("../learn/learn-chats.js");
    const result = await session.inLoop((loop, copy) => learnChats(session, { loop, copy }, paths, options));
    session.failIf(result.problems.length > 0);
    const waiting = [...result.proposals, ...result.checks];
    if (!session.isInteractive || waiting.length === 0) return session.print(result, learnView);
    session.print(result, learnSummary);
    for (const [index, proposal] of waiting.entries()) {
      session.print(proposal, (shown, paint) => [
        "",
        `${index + 1} of ${waiting.length}`,
        ...proposalView(shown, paint),
      ]);
      if (!(await decideAtPrompt(session, proposal))) return;
    }
  });
}

/** False if the person has had enough. */
async function decideAtPrompt(session: Session, proposal: ProposalReport): Promise<boolean> {
  const { id, check, ruleId } = proposal;
  const hasBoth = check !== null && ruleId === null;
  const question = `[k]eep, ${hasBoth ? "keep the [r]ule without its check, " : ""}[d]rop, [l]ater, [q]uit: `;
  const answer = (await askInTerminal(session.io, question)).toLowerCase();
  if (/^(?:l|later|q|quit|)$/.test(answer)) return !answer.startsWith("q");
  const [isKept, isRuleAlone] = [/^(?:k|keep|y|yes)$/.test(answer), hasBoth && /^r(?:ule)?$/.test(answer)];
  if (!isKept && !isRuleAlone && !/^d(?:rop)?$/.test(answer)) return decideAtPrompt(session, proposal);
  const decided = await session.inLoop((loop) =>
    isKept || isRuleAlone ? loop.approve(id, isRuleAlone ? ["check"] : []) : loop.reject(id, undefined),
  );
  session.print(decided, decidedView);
  return true;
}
