import { z } from "zod";
import { INSTRUCTION_PATHS } from "#core/formats";
import { checksIn, checksOf, citationsFor, withoutRules } from "#core/memory";
import { filesOf, isLive, type Rule, skillSays, type Trial } from "#core/records";
import type { Team } from "#core/teams";
import { latestTrials } from "#core/trials";
import { backUp, commit, rewrite, sanctioned, Workspace } from "#core/workspace";

const TRIALS_SEARCHED = 500;

type Named = Pick<Rule, "id" | "text">;

export const Unplaced = z.object({
  rule: z.string(),
  removedFrom: z.array(z.string()),
  stillSaidBy: z.array(z.string()).describe("As `path:line`."),
  checks: z.array(z.string()).describe("Its checks stay, as only a person takes one out."),
});
export type Unplaced = z.infer<typeof Unplaced>;

/** Takes the lines that Darwin added for these rules out of the standing instructions, and says what is left of them. */
export async function unplaceRules(team: Team, rules: readonly Named[]): Promise<Unplaced[]> {
  if (rules.length === 0) return [];
  const added = await linesAdded(team, rules);
  if (added.length > 0) {
    await backUp(team, "before taking rules out of the instructions");
    await commit(team, async (workspace) => {
      const changes = added.map(({ path, own }) => rewrite(workspace, path, (text) => withoutRules(text, own)));
      return { files: (await Promise.all(changes)).flat().map((file) => sanctioned(workspace, file)) };
    });
  }
  const after = await Workspace.current(team);
  const checks = await checksIn(team, after, after.standing);
  return Promise.all(
    rules.map(async (rule) => ({
      rule: rule.id,
      removedFrom: added.flatMap(({ path, own }) => (own.includes(rule) ? path : [])),
      stillSaidBy: (await citationsFor(after, rule.text)).flatMap(({ path, line, says }) =>
        says === "same" ? `${path}:${line}` : [],
      ),
      checks: checksOf(rule, checks).map(({ id }) => id),
    })),
  );
}

/** For each file, those of the rules that are in it because Darwin put them there. */
async function linesAdded(team: Team, rules: readonly Named[]): Promise<{ path: string; own: Named[] }[]> {
  const workspace = await Workspace.current(team);
  const added = [];
  for (const path of INSTRUCTION_PATHS) {
    const text = await workspace.text(path);
    const said = rules.filter((rule) => skillSays(text, rule));
    if (said.length === 0) continue;
    const where = (trial: Trial): boolean => trial.kind === "instructions" && isLive(trial);
    const { found } = await latestTrials(team, workspace, { skill: undefined, limit: TRIALS_SEARCHED, where });
    const ids = found.flatMap(filesOf).flatMap((edit) => (edit.path === path ? edit.rules : []));
    added.push({ path, own: said.filter(({ id }) => ids.includes(id)) });
  }
  return added.filter(({ own }) => own.length > 0);
}
