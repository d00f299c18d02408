import type { Command } from "commander";
import { type Client, list, take } from "#api/routes/client";
import { ROUTES } from "#api/routes/index";
import { InputError } from "#core/base";
import { isStandingName } from "#core/formats";
import type { TrialReport } from "#core/trials";
import type { DraftReport } from "#core/trials/drafting";
import { askInTerminal } from "../session/ask.js";
import type { Session } from "../session/session.js";
import { decidedDraftView, draftView } from "../views/draft.js";
import { paragraphs } from "../views/layout.js";
import { decidedView, trialView } from "../views/trial.js";

const QUESTION = "Approve? [y]es, [n]ot now, or the ids and case numbers to leave out: ";
const RULE_QUESTION = "Add it? [y]es, [n]ot now, or [l]eave it out for good: ";

export function addReviewCommand(program: Command, session: Session): void {
  program
    .command("review")
    .description("read the assertions and cases that Darwin has drafted, and the rules on offer, and approve them")
    .argument("[skill]", "only this skill's")
    .option("--yes", "approve without being asked")
    .option("--without <names>", "approve all but these assertion ids and case numbers, with commas between", namesIn)
    .action(async (skill: string | undefined, { yes, without }: { yes?: boolean; without?: string[] }) => {
      const waiting = await session.connect((team) => take(list(team, ROUTES.listDrafts, { skill })));
      if (without && waiting.length > 1)
        throw new InputError("Several skills have a draft. Name the one that --without is for.");
      const offer = yes || without ? undefined : await offerFor(session, skill);
      if ((waiting.length > 0 || offer) && !yes && !without && session.isInteractive) {
        await askAbout(session, waiting);
        return offer && askAboutRules(session, offer);
      }

      const drafts: DraftReport[] = [];
      for (const draft of waiting) drafts.push(yes || without ? await approve(session, draft, without) : draft);
      const reasons =
        drafts.length === 0 && !offer ? await session.connect((team) => whyNoDraft(team, skill)) : undefined;
      session.print({ drafts, ...(offer && { offer }), ...(reasons && { reasons }) }, (shown, paint) =>
        shown.reasons
          ? ["No draft waits.", ...shown.reasons]
          : paragraphs(
              ...shown.drafts.flatMap((draft) => [
                draftView(draft, paint),
                draft.status === "waiting"
                  ? [
                      `"darwin review ${draft.skill} --yes" approves them, and "darwin reject ${draft.id}" turns them down.`,
                    ]
                  : decidedDraftView(draft, paint),
              ]),
              offer ? trialView(offer, paint) : [],
            ),
      );
    });
}

async function whyNoDraft(team: Client, only: string | undefined): Promise<string[]> {
  const { skills, waiting, unprocessed } = await team.call(ROUTES.getStatus);
  const isWanted = (name: string | null): boolean =>
    name !== null && (only ?? name).toLowerCase() === name.toLowerCase();
  const reasons = waiting
    .filter(({ kind, skill }) => kind === "held rule" && isWanted(skill))
    .map(({ id, skill }) => `${skill}: ${id} is held, and gets no checks until "darwin approve ${id}".`);
  for (const { skill, latestTrial } of unprocessed.corrections > 0 ? [] : skills) {
    if (!isWanted(skill) || latestTrial === null) continue;
    const { waiting: isOpen, draft, reason } = await team.call(ROUTES.getTrial, { params: { id: latestTrial.id } });
    if (isOpen && draft?.status !== "approved") reasons.push(`${skill}: ${reason}`);
  }
  const isToRun = reasons.length === 0 || unprocessed.corrections > 0;
  return isToRun ? [...reasons, '"darwin run" makes one when a correction has no check.'] : reasons;
}

async function askAbout(session: Session, drafts: readonly DraftReport[]): Promise<void> {
  for (const draft of drafts) {
    session.print(draft, draftView);
    const answer = await askInTerminal(session.io, `\n${QUESTION}`);
    if (/^(?:no?|not now)?$/i.test(answer)) continue;
    session.print(await approve(session, draft, /^y(?:es)?$/i.test(answer) ? [] : namesIn(answer)), decidedDraftView);
  }
}

async function offerFor(session: Session, skill: string | undefined): Promise<TrialReport | undefined> {
  if (skill !== undefined && !isStandingName(skill)) return undefined;
  return session.connect(async (team) => {
    const offer = (await team.call(ROUTES.getStatus)).waiting.find(
      (each) => each.kind === "edit" && isStandingName(each.skill),
    );
    return offer && team.call(ROUTES.getTrial, { params: { id: offer.id } });
  });
}

async function askAboutRules(session: Session, offer: TrialReport): Promise<void> {
  session.print(offer, (shown, paint) => trialView({ ...shown, waiting: false }, paint));
  const [only, without]: [string[], string[]] = [[], []];
  for (const { id, text } of offer.rules) {
    session.print(text, (shown, paint) => ["", `${paint("bold", id)}: ${shown}`]);
    const answer = await askInTerminal(session.io, RULE_QUESTION);
    if (/^y(?:es)?$/i.test(answer)) only.push(id);
    else if (/^l(?:eave)?$/i.test(answer)) without.push(id);
  }
  if (only.length + without.length > 0)
    session.print(
      await session.call(ROUTES.decide, { body: { target: offer.id, decision: "approve", without, only } }),
      decidedView,
    );
}

/** By its id, so that what is approved is what was shown. */
async function approve(session: Session, draft: DraftReport, without: string[] | undefined): Promise<DraftReport> {
  const decided = await session.call(ROUTES.decide, { body: { target: draft.id, decision: "approve", without } });
  return "draft" in decided ? decided.draft : draft;
}

export function namesIn(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}
