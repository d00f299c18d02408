import { z } from "zod";
import { dayOf } from "../calendar.js";
import { InputError } from "../errors.js";
import type { TrialReport } from "../evolution/trial-report.js";
import { contentKey, MAX_CORRECTION_LENGTH } from "../memory/correction.js";
import { publishCorrections } from "../memory/publish.js";
import { type Recorded, recordCorrection } from "../memory/record.js";
import type { Team } from "../teams/team.js";
import { redact } from "../text/redact.js";
import { oneLine, shorten } from "../text/wording.js";
import { Workspace } from "../workspace/workspace.js";
import { enforceWatches } from "./enforce-watches.js";

const TITLE_LENGTH = 72;

const words = z
  .string()
  .max(MAX_CORRECTION_LENGTH, `is over ${MAX_CORRECTION_LENGTH} characters long`)
  .transform((text) => redact(text.replace(/\r\n?/g, "\n").replaceAll("\0", "")).trim());
const name = z
  .string()
  .max(100, "is over 100 characters long")
  .transform((text) => oneLine(redact(text).replace(/[()[\]<>\\`*\0]/g, " ")));

export const NewCorrection = z.object({
  skill: z.string().max(100, "is over 100 characters long").optional(),
  agent: name.optional(),
  error: words.refine(Boolean, "is empty: say what went wrong"),
  fix: words.optional(),
});

export interface CorrectResult extends Recorded {
  reverts: TrialReport[];
}

/** Records a person's correction, logs it to ERRORS.md, and carries out any revert that it trips. */
export async function correct(team: Team, input: z.input<typeof NewCorrection>): Promise<CorrectResult> {
  const parsed = NewCorrection.safeParse(input);
  if (!parsed.success) {
    throw new InputError(
      parsed.error.issues.map(({ path, message }) => `The ${String(path[0])} ${message}.`).join("\n"),
    );
  }
  const { error, fix, agent, skill } = parsed.data;
  const workspace = await Workspace.current(team);
  if (workspace.settingsError) {
    team.progress.warn(
      `${workspace.settingsError.message}\nThe correction is stored, and reaches the log once that is mended.`,
    );
  }
  const at = team.clock.now();
  const content = {
    date: dayOf(at, workspace.timeZone),
    title: shorten(oneLine(error).replace(/\.$/, ""), TITLE_LENGTH),
    agent: agent || null,
    skill: skill?.trim() ? skillNamed(workspace, skill) : null,
    error,
    fix: fix || null,
  };
  const recorded = await recordCorrection(team, workspace, {
    ...content,
    id: contentKey(content),
    source: "person",
    at,
    foundIn: null,
  });
  await publishCorrections(team);
  return { ...recorded, reverts: await enforceWatches(team) };
}

/** A workspace with no skills yet is only a log, so any plain name is taken. Otherwise a wrong one is a typo. */
function skillNamed(workspace: Workspace, typed: string): string {
  const skill = workspace.findSkill(typed);
  if (skill) return skill.name;
  if (workspace.skills.length === 0 && /^[\p{L}\d][\p{L}\d_.-]*$/u.test(typed)) return typed;
  throw new InputError(
    `${workspace.describeUnknownSkill(typed)} Nothing was recorded. Leave out the skill to correct every agent.`,
  );
}
