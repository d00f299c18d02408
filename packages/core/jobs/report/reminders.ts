import { z } from "zod";
import { ruleId } from "#core/formats";
import { hasTies, NO_TIES, reminderLine, Ties, tiesOfRules } from "#core/memory";
import type { Team } from "#core/teams";
import { Workspace } from "#core/workspace";
import { toldTo } from "./boot.js";

/** A hook reads all of them before each tool call. */
const MOST_REMINDERS = 1000;

export const Reminder = Ties.extend({
  id: z.string().describe("It follows from the rule's words, so a rule that is reworded is given again."),
  line: z.string().describe("The rule as a line of Markdown, as in the boot text."),
});
export type Reminder = z.infer<typeof Reminder>;

/** The rules that this agent is told and that are tied to a path or a command, in the boot text's order. */
export async function remindersOf(team: Team, agent: string | undefined): Promise<Reminder[]> {
  const workspace = await Workspace.current(team);
  const { points } = await toldTo(team, workspace, { agent });
  const ties = await tiesOfRules(team, workspace, points);
  return points
    .map((point, index) => ({ point, ties: ties[index] ?? NO_TIES }))
    .filter(({ ties }) => hasTies(ties))
    .slice(0, MOST_REMINDERS)
    .map(({ point, ties }) => ({ id: ruleId(point.text), line: reminderLine(point), ...ties }));
}
