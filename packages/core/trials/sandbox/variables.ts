import { canarySetting } from "#core/applications/canary";
import { latestAppTraces } from "#core/applications/traces";
import { hash32 } from "#core/base";
import type { Case } from "#core/formats";
import { getSkillState } from "#core/records";
import type { Team } from "#core/teams";
import { changeOfVariables, hasSingleBraces, variablesIn } from "#core/text";
import type { Skill, Workspace } from "#core/workspace";

/** Whether an application fills the skill's `{{variables}}`. In any other skill they are plain text. */
export async function isTemplate(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  cases: readonly Case[],
): Promise<boolean> {
  if (canarySetting(workspace, skill.name) || cases.some(({ vars }) => vars)) return true;
  const { isServed } = (await getSkillState(team.records, skill.name)).state;
  return isServed || (await latestAppTraces(team, skill.name, 1)).length > 0;
}

/** What a skill's variables are filled with, case by case. */
export class Variables {
  /** None unless the skill is a template. */
  readonly names: string[];
  private readonly lenders: Case[];

  constructor(
    private readonly text: string,
    readonly isTemplate: boolean,
    traces: readonly Case[] = [],
  ) {
    this.names = isTemplate ? variablesIn(text) : [];
    this.lenders = traces.filter((each) => this.lackedBy(each).length === 0);
  }

  valuesFor(each: Case): Record<string, string> {
    const values = { ...this.lenderTo(each)?.vars, ...each.vars };
    return Object.fromEntries(Object.entries(values).filter(([name]) => this.names.includes(name)));
  }

  /** Whether its runs hold an end user's text. */
  isOfEndUser(each: Case): boolean {
    return this.traceOf(each) !== undefined;
  }

  /** The id of the trace that it is, or borrows from. */
  traceOf(each: Case): string | undefined {
    return (each.recording ?? this.lenderTo(each)?.recording)?.trace;
  }

  /** Why it can't be run, as words that follow the case's name. */
  obstacleTo(each: Case): string | undefined {
    const miswritten = Object.keys(each.vars ?? {}).find((name) => hasSingleBraces(this.text, name));
    if (miswritten)
      return `has a value for ${miswritten}, and the skill says {${miswritten}}: write {{${miswritten}}} there`;
    const lacking = this.lenderTo(each) ? [] : this.lackedBy(each).map((name) => `{{${name}}}`);
    return lacking.length > 0
      ? `has no value for ${lacking.join(" or ")} in its "vars", and no trace can lend one`
      : undefined;
  }

  /** Why the skill can't take this text, as words that follow "It". */
  faultIn(edited: string): string | undefined {
    return this.isTemplate ? changeOfVariables(this.text, edited) : undefined;
  }

  private lackedBy({ vars = {} }: Case): string[] {
    return this.names.filter((name) => !Object.hasOwn(vars, name));
  }

  /** One trace lends all that a case lacks, so that the values go together. */
  private lenderTo(each: Case): Case | undefined {
    if (this.lackedBy(each).length === 0) return undefined;
    return this.lenders[hash32(each.prompt) % this.lenders.length];
  }
}
