import { z } from "zod";
import { DarwinError, InterruptedError } from "#core/base";
import { type Asker, editorFor } from "#core/llm";
import { Citation, COMPARED_AT_ONCE, citationsByModel, lineKey, standingLines } from "#core/memory";
import { allRules, getSkillState, proofs, type Rule, type SkillState } from "#core/records";
import type { Team } from "#core/teams";
import { TrialReport } from "#core/trials";
import { type Addition, isForInstructions, Placement } from "#core/trials/editing";
import type { Workspace } from "#core/workspace";
import { type StandingResult, type StandingSweep, sweepStanding } from "./sweep-standing.js";

const MAX_RULES = 8;
const MAX_CITATIONS = 5;

export const CitedRule = z.object({
  rule: z.string(),
  text: z.string(),
  citations: z.array(Citation),
  isOffered: z.boolean().describe("It is offered all the same, for an agent that reads none of those lines."),
});
export type CitedRule = z.infer<typeof CitedRule>;

export const RulesOffered = z.object({
  offer: TrialReport.nullable()
    .default(null)
    .describe("Rules that fit no skill, as an edit to the standing instructions."),
  cited: z
    .array(CitedRule)
    .default([])
    .describe("Rules that the standing instructions already say, or say the opposite of."),
});
export type RulesOffered = z.infer<typeof RulesOffered>;

/** Offers the rules that fit no skill as an edit to the standing instructions, unless a line there speaks of them. */
export async function offerRules(
  team: Team,
  workspace: Workspace,
  sweep: StandingSweep,
): Promise<RulesOffered & Pick<StandingResult, "result">> {
  const { state } = await getSkillState(team.records, workspace.standing.name);
  const placement = await Placement.of(team, workspace);
  const lines = new Set((await standingLines(workspace)).map(({ id }) => id));
  const settled = (await proofs.values(team.records)).filter(
    ({ finding }) => finding === "worse" || finding === "idle",
  );
  const rules = (await allRules(team.records))
    .filter(({ id }) => !settled.some(({ rule }) => rule === id))
    .filter(({ contradicts }) => !contradicts.some((id) => lines.has(id)))
    .filter((rule) => isForInstructions(rule) && !state.refusedLines.includes(lineKey(rule.text)))
    .sort((a, b) => b.count - a.count);
  const [additions, cited]: [Addition[], CitedRule[]] = [[], []];
  const asker = editorFor(team, workspace.settings, sweep.id);
  for await (const { rule, citations } of lookUp(team, asker, placement, state, rules)) {
    const paths = pathsToOffer(placement, state, rule, citations);
    if (paths.length > 0) additions.push({ rule, paths });
    // That Darwin's own line says a rule is no news.
    const news = citations.filter(({ says }) => says === "opposite" || paths.length > 0 || !wasPlaced(state, rule));
    if (news.length > 0)
      cited.push({
        rule: rule.id,
        text: rule.text,
        citations: news.slice(0, MAX_CITATIONS),
        isOffered: paths.length > 0,
      });
    if (additions.length === MAX_RULES) break;
  }
  return { ...(await sweepStanding(team, workspace, state, additions, sweep)), cited };
}

/** Each rule with the lines that bear on it. The model is asked only of those that wording alone would offer. */
async function* lookUp(
  team: Team,
  editor: Asker | undefined,
  placement: Placement,
  state: SkillState,
  rules: readonly Rule[],
): AsyncGenerator<{ rule: Rule; citations: Citation[] }> {
  let asker = editor;
  let open: { rule: Rule; citations: Citation[] }[] = [];
  for (const [index, rule] of rules.entries()) {
    const citations = placement.cite(rule.text);
    if (pathsToOffer(placement, state, rule, citations).length > 0) open.push({ rule, citations });
    else yield { rule, citations };
    if (open.length < COMPARED_AT_ONCE && index < rules.length - 1) continue;
    let found: Citation[][] = [];
    const texts = open.map((each) => each.rule.text);
    try {
      if (asker) found = await citationsByModel(asker, placement.files, texts);
    } catch (error) {
      if (!(error instanceof DarwinError) || error instanceof InterruptedError) throw error;
      team.progress.warn(`Rules are compared with the instructions by their wording alone. ${error.message}`);
      asker = undefined;
    }
    for (const [place, each] of open.entries()) {
      const isNew = ({ path, line }: Citation): boolean =>
        !each.citations.some((known) => known.path === path && known.line === line);
      yield { ...each, citations: [...each.citations, ...(found[place] ?? []).filter(isNew)] };
    }
    open = [];
  }
}

function pathsToOffer(placement: Placement, state: SkillState, rule: Rule, citations: readonly Citation[]): string[] {
  if (citations.some(({ says }) => says === "opposite")) return [];
  // One that was approved and has been deleted since is not wanted there.
  if (citations.length === 0 && wasPlaced(state, rule)) return [];
  return placement
    .pathsFor(citations)
    .filter((path) => !state.placed.some((each) => each.rule === rule.id && each.path === path));
}

function wasPlaced({ placed, promotions }: SkillState, { id }: Rule): boolean {
  return placed.some(({ rule }) => rule === id) || promotions.some(({ rules }) => rules.includes(id));
}
