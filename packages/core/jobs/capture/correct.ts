import { z } from "zod";
import { dayOf, earlier, InputError, readInput } from "#core/base";
import { isStandingName } from "#core/formats";
import {
  publishCorrections,
  recordCorrection,
  riskTestFor,
  rulesWith,
  skillMatcherFor,
  whyNotTold,
} from "#core/memory";
import {
  asLogged,
  contentKey,
  corrections,
  idToGive,
  MAX_CORRECTION_LENGTH,
  requestIdFor,
  requestKeyOf,
  storeRequest,
} from "#core/records";
import type { Team } from "#core/teams";
import { oneLine, redact, shorten, withoutPrivate } from "#core/text";
import { enforceWatches, startTrippedReverts, TrialReport } from "#core/trials";
import { type Skill, Workspace } from "#core/workspace";
import { RequestText } from "./request.js";
import type { Screen } from "./screen.js";

const TITLE_LENGTH = 72;
const SCREENING_PENDING =
  "The editor model has yet to say whether it goes against a safety rule. Agents are told it after that.";

export const CorrectionWords = z
  .string()
  .max(MAX_CORRECTION_LENGTH, `is over ${MAX_CORRECTION_LENGTH} characters long`)
  .transform((text) =>
    shorten(redact(withoutPrivate(text.replace(/\r\n?/g, "\n").replaceAll("\0", ""))).trim(), MAX_CORRECTION_LENGTH),
  );
export const AgentName = z
  .string()
  .max(100, "is over 100 characters long")
  .transform((text) => shorten(oneLine(redact(withoutPrivate(text)).replace(/[()[\]<>\\`*\0]/g, " ")), 100));

export const UNDATED = "undated";
const WHEN = `must be an ISO time with its zone, a day such as 2026-03-31, or "${UNDATED}"`;
const MadeAt = z
  .union([z.iso.datetime({ offset: true, error: WHEN }), z.iso.date(WHEN), z.literal(UNDATED)], WHEN)
  .refine((when) => when === UNDATED || !(Date.parse(when) < 0), "is before 1970");

export const NewCorrection = z.object({
  skill: z.string().max(100, "is over 100 characters long").nullish(),
  agent: AgentName.nullish(),
  error: CorrectionWords.refine(Boolean, "is empty: say what went wrong"),
  fix: CorrectionWords.nullish(),
  request: RequestText.nullish().describe("What the agent had been asked. It becomes a case."),
  madeAt: MadeAt.nullish().describe("When it was made, if not just now. It counts against no edit that came later."),
});

export const CorrectResult = z.object({
  id: z.string(),
  duplicate: z.boolean().describe("It had been recorded before, and was not again."),
  warning: z.string().optional(),
  held: z.literal(true).optional().describe("Its rule waits for a person, and the warning says why."),
  reverts: z.array(TrialReport).describe("The reverts that it set off."),
});
export type CorrectResult = z.infer<typeof CorrectResult>;

/** Where a correction came from. */
export interface Sender {
  sentBy: string;
  /** Idempotency keys. Any one of these, seen before, marks a repeat. */
  keys: readonly string[];
  /** Whether anyone would read an error. If not, a wrong skill is kept and warned of, so that nothing is lost. */
  rejectsUnknownSkill: boolean;
  /** A command in a folder, where no work goes on in the background. */
  isLocal?: boolean;
}

/** Records a person's correction, has its rule screened, and starts any revert that it trips. */
export async function correct(
  team: Team,
  input: z.input<typeof NewCorrection>,
  screen?: Screen,
  { sentBy, keys, rejectsUnknownSkill = true, isLocal }: Partial<Sender> = { isLocal: true },
): Promise<CorrectResult> {
  const { error, fix, agent, request, madeAt, skill: typed } = readCorrection(input);
  const workspace = await Workspace.current(team);
  if (workspace.settingsError) {
    team.progress.warn(
      `${workspace.settingsError.message}\nThe correction is stored, and reaches the log once that is mended.`,
    );
  }
  const said = { agent: agent || null, error, fix: fix || null };
  const named = typed?.trim() || (await skillMatcherFor(workspace))({ title: null, ...said }).skill;
  const { tag, skill, warning: wrongSkill } = tagFor(workspace, named ?? "", rejectsUnknownSkill);
  const now = team.clock.now();
  const { date, at } = dating(madeAt ?? now, now, workspace.timeZone);
  const content = { ...said, date, title: titleOf(error), skill: tag, requestKey: requestKeyOf(request) };

  const id = await idToGive(team.records, contentKey(content), at);
  const recorded = await recordCorrection(
    team,
    workspace,
    { ...content, id, source: "person", at, foundIn: null, sentBy },
    keys,
    storeRequest(
      { id: requestIdFor(id), at: at ?? now, skill: isStandingName(tag) ? null : tag, correction: id },
      request,
    ),
  );

  const isReworded = recorded.id !== id && (await hasOtherWords(team, recorded.id, content));
  const isScreeningPending = !isReworded && (await screen?.(recorded.id));
  const held = isReworded ? null : await whyHeld(team, workspace, recorded.id);
  const warnings = isReworded
    ? [`This repeats the delivery of ${recorded.id} with other words, which were not stored.`]
    : [wrongSkill, held ?? (isScreeningPending && SCREENING_PENDING)];
  const warning = [...warnings, unknownFieldsIn(input)].filter(Boolean).join(" ");

  // A service must answer quickly: it writes ERRORS.md at the next pull, and its tick takes up any other revert.
  if (isLocal) await publishCorrections(team);
  const reverts = await (isLocal ? enforceWatches(team) : startTrippedReverts(team, skill ? [skill] : []));
  return { ...recorded, ...(held !== null && { held: true }), ...(warning !== "" && { warning }), reverts };
}

export function titleOf(error: string): string {
  return shorten(oneLine(error).replace(/\.$/, ""), TITLE_LENGTH);
}

/** Why no agent is told a correction's rule, for now or until a person decides. */
export async function warningOn(
  team: Team,
  workspace: Workspace,
  id: string,
  isScreeningPending: boolean,
): Promise<Pick<CorrectResult, "held" | "warning">> {
  const held = await whyHeld(team, workspace, id);
  if (held !== null) return { held: true, warning: held };
  return isScreeningPending ? { warning: SCREENING_PENDING } : {};
}

export function readCorrection(input: unknown): z.infer<typeof NewCorrection> {
  return readInput(NewCorrection, input, ({ path, message }) => `The ${String(path[0])} ${message}.`);
}

/** A misnamed field may hold the rule, so it is not passed over in silence. */
function unknownFieldsIn(input: object): string | undefined {
  const unknown = Object.keys(input).filter((name) => !Object.hasOwn(NewCorrection.shape, name));
  if (unknown.length === 0) return undefined;
  return `Ignored ${shorten(redact(unknown.join(", ")), 200)}: the fields are ${Object.keys(NewCorrection.shape).join(", ")}.`;
}

/** Whether a stored correction says something else than its repeat does. */
async function hasOtherWords(team: Team, id: string, repeat: Parameters<typeof contentKey>[0]): Promise<boolean> {
  const first = await corrections.find(team.records, id);
  if (first === undefined) return false;
  const requestKey = first.requestKey || repeat.requestKey;
  return contentKey({ ...asLogged(first), date: repeat.date, requestKey }) !== contentKey(repeat);
}

/** A sender's clock may be fast, so nothing is dated later than now. */
function dating(madeAt: string, now: string, timeZone: string): { date: string | null; at: string | null } {
  if (madeAt === UNDATED) return { date: null, at: null };
  if (!madeAt.includes("T")) return { date: earlier(madeAt, dayOf(now, timeZone)), at: null };
  const at = new Date(earlier(madeAt, now)).toISOString();
  return { date: dayOf(at, timeZone), at };
}

/** Why its rule will be held for approval, or null if it won't be. */
async function whyHeld(team: Team, workspace: Workspace, id: string): Promise<string | null> {
  const correction = await corrections.find(team.records, id);
  if (correction === undefined) return null;
  const { book, behind } = await rulesWith(team, [correction], await riskTestFor(workspace));
  const rule = book.get((behind.get(id) ?? correction.consolidated?.rules)?.[0]);
  return rule ? whyNotTold(rule, correction.skill) : null;
}

/** With no skills yet, any plain name is accepted. Otherwise an unknown name is treated as a typo. */
function tagFor(
  workspace: Workspace,
  typed: string,
  rejectsUnknownSkill: boolean,
): { tag: string | null; skill?: Skill; warning?: string } {
  if (typed === "") return { tag: null };
  if (isStandingName(typed)) return { tag: typed };
  const skill = workspace.findSkill(typed);
  if (skill) return { tag: skill.name, skill };
  const isPlain = /^[\p{L}\d][\p{L}\d_.-]*$/u.test(typed) && redact(typed) === typed;
  if (workspace.skills.length === 0 && isPlain) return { tag: typed };
  const problem = redact(workspace.describeUnknownSkill(typed));
  if (rejectsUnknownSkill)
    throw new InputError(`${problem} Nothing was recorded. Leave out the skill to correct every agent.`);
  const tag = redact(typed).replace(/[^\p{L}\d_.-]+/gu, "-");
  return { tag, warning: `${problem} It is stored under "${tag}". "darwin assign" moves it.` };
}
