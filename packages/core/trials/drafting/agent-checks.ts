import { ModelReplyError } from "#core/base";
import { type Assertion, isAction } from "#core/checks";
import { ruleId } from "#core/formats";
import { excerpt } from "#core/llm";
import { CHECKS_AT_ONCE, checksOf, type Unchecked, writeChecks } from "#core/memory";
import type { TestSetup } from "#core/trials/sandbox";
import { DraftedValue } from "./draft.js";
import type { Mistake } from "./mistakes.js";

/**
 * Has the editor write checks as `darwin learn` does, which may look at what an agent did. It gives them by each
 * mistake's source. The default model is too small for this.
 */
export async function writeAgentChecks(
  { editor, workspace, skill }: TestSetup,
  mistakes: readonly Mistake[],
): Promise<Map<string, Assertion>> {
  if (editor.model.standIn) return new Map();
  const existing = (await workspace.assertions(skill)).filter(isAction);
  const checks = new Map<string, Assertion>();
  for (const { source, rule } of mistakes) {
    const [own] = rule === null ? [] : checksOf({ id: ruleId(rule), text: rule }, existing);
    if (own) checks.set(source, own);
  }
  const unchecked = mistakes.filter(({ source }) => !checks.has(source)).slice(0, CHECKS_AT_ONCE);
  try {
    const written = await writeChecks(
      { askFor: (schema, system, user) => editor.withoutTools().askFor(schema, system, user, (answer) => answer) },
      unchecked.map(asRule),
    );
    for (const [source, { check }] of written)
      if (check && DraftedValue.safeParse(check.value).success) checks.set(source, check);
  } catch (error) {
    // An editor that can't write these may still write the rest of the draft.
    if (!(error instanceof ModelReplyError)) throw error;
  }
  return checks;
}

function asRule({ source, error, rule, moments }: Mistake): Unchecked {
  const said = { text: excerpt(error), chat: "", at: "", turn: "", step: 0, mistake: null };
  return { id: source, rule: excerpt(rule ?? error), ...(moments ?? { quotes: [said], traces: new Map() }) };
}
