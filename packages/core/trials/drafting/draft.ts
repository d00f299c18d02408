import { z } from "zod";
import { contentId, NotFoundError, type RecordWrite } from "#core/base";
import { type Assertion, Conditions, conditionsOf } from "#core/checks";
import { type Correction, corrections, isActive, rules, type SkillState } from "#core/records";
import { getDocument, putDocument, type Row, Table } from "#core/store";
import type { Team } from "#core/teams";
import { decode, gist, plural, redact, scrub } from "#core/text";
import { mergeChecks, readText, type Skill, type Workspace } from "#core/workspace";

/** A text, a list of texts or a range: what a person can check at a glance. */
export const DraftedValue = z.union([z.string(), z.array(z.string()), z.record(z.string(), z.number()), z.null()]);

export const DraftedAssertion = z.object({
  id: z.string(),
  check: z.string(),
  type: z.string().nullable(),
  value: DraftedValue,
  ...Conditions.shape,
  fix: z.string().nullable(),
  basis: z
    .enum(["correction", "reply", "guard"])
    .describe("A person's correction, a sandbox reply that broke a line of the skill, or no failure yet."),
  source: z.string().describe("The correction's id, or the skill's line."),
  failure: z.string().describe("What went wrong; for a guard, what it keeps from happening."),
  failed: z
    .int()
    .nullable()
    .describe("On how many cases the skill fails it now. Null when a judge decides, or the sandbox can't show it."),
});
export type DraftedAssertion = z.infer<typeof DraftedAssertion>;

export const DraftedChecks = z.object({
  assertions: z.array(DraftedAssertion),
  cases: z.array(
    z.object({
      prompt: z.string(),
      origin: z.enum(["real", "editor"]),
      vars: z.record(z.string(), z.string()).optional(),
    }),
  ),
  tried: z.int().describe("How many cases, old and new, the skill was run on."),
  notes: z.array(z.string()).describe("What it falls short of."),
});
export type DraftedChecks = z.infer<typeof DraftedChecks>;

/** Assertions and cases that wait for a person before they join a skill's files. */
export const Draft = z.object({
  id: z.string(),
  skill: z.string(),
  createdAt: z.string(),
  /** One that is `attached` belongs to a new skill, and is decided with it. */
  status: z.enum(["waiting", "approved", "rejected", "replaced", "attached"]),
  /** The corrections and failures that it answers. */
  evidence: z.array(z.string()),
  content: z.string(),
});
export type Draft = z.infer<typeof Draft>;
export const drafts = new Table("draft", Draft);

export const DraftReport = Draft.omit({ content: true, evidence: true }).extend(DraftedChecks.shape);
export type DraftReport = z.infer<typeof DraftReport>;

export async function newDraft(
  { blobs, clock }: Team,
  trial: string,
  about: Pick<Draft, "skill" | "status" | "evidence">,
  checks: DraftedChecks,
): Promise<{ id: string; write: RecordWrite }> {
  const id = contentId("d", trial);
  const content = await putDocument(blobs, checks);
  return { id, write: drafts.overwrite(id, { ...about, id, createdAt: clock.now(), content }) };
}

export async function findDraft({ records }: Team, id: string): Promise<Row<Draft>> {
  const row = await drafts.get(records, id);
  if (row === undefined) throw new NotFoundError(`There is no draft ${id}. "darwin status" shows what waits.`);
  return row;
}

/** The corrections among this evidence whose rules have not been turned down. */
export async function stillWanted({ records }: Team, evidence: readonly string[]): Promise<Correction[]> {
  const wanted: Correction[] = [];
  for (const { value } of await corrections.getMany(records, evidence)) {
    const behind = await rules.getMany(records, value.consolidated?.rules ?? []);
    if (behind.length === 0 || behind.some((rule) => isActive(rule.value))) wanted.push(value);
  }
  return wanted;
}

/** A draft lapses with the last of the rules that it was for. */
async function hasLapsed(team: Team, { status, evidence }: Pick<Draft, "status" | "evidence">): Promise<boolean> {
  return status === "waiting" && (await stillWanted(team, evidence)).length === 0;
}

export async function waitingDraft(team: Team, { draft: id }: SkillState): Promise<Draft | undefined> {
  const draft = id === null ? undefined : (await findDraft(team, id)).value;
  return draft && !(await hasLapsed(team, draft)) ? draft : undefined;
}

export async function reportDraft(team: Team, { content, evidence, ...draft }: Draft): Promise<DraftReport> {
  const status = (await hasLapsed(team, { ...draft, evidence })) ? "rejected" : draft.status;
  const checks = await getDocument(team.blobs, DraftedChecks, content);
  // A draft that an earlier release made may hold personal data.
  const cases = checks.cases.map((each) => (each.origin === "real" ? { ...each, prompt: scrub(each.prompt) } : each));
  return { ...draft, status, ...checks, cases };
}

/** A waiting draft, without the assertions whose rule has been turned down, or whose line has left the skill. */
export async function reportWaiting(team: Team, draft: Draft, skill: Skill): Promise<DraftReport> {
  const report = await reportDraft(team, draft);
  const wanted = (await stillWanted(team, draft.evidence)).map(({ id }) => id);
  const text = gist(redact(await readText(team.blobs, skill.hash)));
  const assertions = report.assertions.filter(({ source, fix }) =>
    draft.evidence.includes(source) ? wanted.includes(source) : text.includes(gist(fix ?? "")),
  );
  return { ...report, skill: skill.name, assertions };
}

export function invitationTo(draft: DraftReport): string {
  return `Darwin drafted ${describeDraft(draft)}. Approving them starts the test.`;
}

export function describeDraft({ assertions, cases }: Pick<DraftedChecks, "assertions" | "cases">): string {
  const counts = [
    assertions.length > 0 && plural(assertions.length, "check"),
    cases.length > 0 && plural(cases.length, "case"),
  ];
  return counts.filter(Boolean).join(" and ");
}

/** A skill's checklist and cases with the drafted ones added. A file that gains nothing is left out. */
export async function filesWith(
  workspace: Workspace,
  skill: Skill,
  { assertions, cases }: Pick<DraftedChecks, "assertions" | "cases">,
): Promise<{ path: string; after: Uint8Array }[]> {
  const [checklist, evals] = [await workspace.bytes(skill.checklistPath), await workspace.bytes(skill.evalsPath)];
  const merged = mergeChecks(
    skill,
    { checklist: checklist && decode(checklist).text, evals: evals && decode(evals).text },
    {
      checklist: assertions.map(({ id, check, type, value, fix, source, ...rest }): Assertion & { source: string } => ({
        id,
        check,
        type,
        value,
        ...conditionsOf(rest),
        fix,
        source,
      })),
      cases: cases.map(({ prompt, vars }, id) => ({ id, prompt, vars, assertions: [] })),
      leftOut: [],
    },
  );
  const changed = (path: string, before: Uint8Array | undefined, text: string | undefined) =>
    text === undefined || text === decode(before).text ? [] : [{ path, after: decode(before).encode(text) }];
  return [
    ...changed(skill.checklistPath, checklist, merged.checklist),
    ...changed(skill.evalsPath, evals, merged.evals),
  ];
}
