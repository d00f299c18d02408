// The two ways to a guard in one step: from a proposal, and from a command that a person names.
import { ROUTES } from "#api/routes/index";
import { InputError } from "#core/base";
import type { Decided } from "#core/jobs/decide";
import { readersOf } from "#core/memory";
import { isProposalId } from "#core/records";
import { oneLine } from "#core/text";
import type { Session } from "../session/session.js";
import { changedGuardView } from "../views/guards.js";
import { decidedView } from "../views/trial.js";
import { printNextStep } from "./next-step.js";

/** `darwin approve ID --guard` */
export async function keepAndGuard(
  session: Session,
  targets: readonly string[],
  without: string[] = [],
): Promise<void> {
  const [target = ""] = targets;
  if (targets.length !== 1 || !isProposalId(target) || without.some((part) => part !== "instructions"))
    throw new InputError('--guard takes one proposal, with its check, as in "darwin approve p-… --guard".');
  const result = await session.connect(async (team) => {
    const { proposal } = await team.call(ROUTES.explain, { params: { id: target } });
    if (proposal && (proposal.check === null || proposal.feedback))
      throw new InputError(
        `${target} has no check that a guard could enforce. "darwin approve ${target}" keeps its rule.`,
      );
    const kept = await team.call(ROUTES.decide, { body: { target, decision: "approve", without } });
    const guards: Decided[] = [];
    for (const { id } of "offers" in kept ? kept.offers : [])
      guards.push(await team.call(ROUTES.decide, { body: { target: id, decision: "approve" } }));
    return { ...kept, offers: [], guards };
  });
  session.print(result, (shown, paint) => [shown, ...shown.guards].flatMap((each) => decidedView(each, paint)));
  await printNextStep(session);
}

/** `darwin guard add COMMAND`. It takes no model. */
export async function forbidCommand(session: Session, given: string, { ask }: { ask?: boolean }): Promise<void> {
  const value = oneLine(given);
  if (value === "") throw new InputError('Name the command, as in: darwin guard add "git push --force"');
  const rule = `Never run \`${value}\`.`;
  const words = value.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const check = { id: ["no", ...words].join("_").slice(0, 60), check: rule, type: "not-runs", value, fix: null };
  const changed = await session.connect(async (team) => {
    const [readers, unread] = [await readersOf(team.copy.team), { contradicts: [], saidBy: [], opposedBy: [] }];
    const kept = await team.call(ROUTES.confirmRule, { body: { rule, said: rule, check, readers, ...unread } });
    return team.call(ROUTES.changeGuard, { body: { target: kept.rule.id, change: ask ? "ask" : "block" } });
  });
  session.print(changed, changedGuardView);
  await printNextStep(session);
}
