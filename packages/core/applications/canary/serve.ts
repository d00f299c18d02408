import { z } from "zod";
import { hash32, type RecordWrite } from "#core/base";
import { isGuard } from "#core/guards";
import { checksIn } from "#core/memory";
import {
  Check,
  canaryTests,
  chosenCandidate,
  findLatestTrial,
  getSkillState,
  isInCanary,
  lapsedRules,
  skillStates,
  type Trial,
  trials,
} from "#core/records";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { variablesIn } from "#core/text";
import { readText, type Skill, Workspace } from "#core/workspace";
import { findServed, type Served, served, servedId } from "./sessions.js";

export const SkillText = z.object({
  skill: z.string(),
  text: z.string().describe("The whole SKILL.md, with its {{variables}} unfilled."),
  version: z.string().describe("Its SHA-256. Put it on the trace."),
  variables: z.array(z.string()),
  current: z.boolean().describe("False for a canary, and for an earlier text that the session has kept."),
  canary: z.boolean().describe("It is an edit on trial, which may be pulled at any time. Ask again before each use."),
  guards: z.array(Check.extend({ type: z.string().nullable(), enforce: z.enum(["block", "ask"]).optional() })),
});
export type SkillText = z.infer<typeof SkillText>;

/** A session keeps the version that it first got, unless an edit or a rule is taken out, or a backup is restored. */
export async function serveSkill(team: Team, name: string, sessionKey: string | null): Promise<SkillText> {
  const workspace = await Workspace.current(team);
  const skill = workspace.skill(name);
  const { version, canary } = await retryOnConflict(() =>
    sessionKey === null ? choose(team, skill, null) : pinned(team, skill, sessionKey),
  );
  const text = await readText(team.blobs, version);
  return {
    skill: skill.name,
    text,
    version,
    variables: variablesIn(text),
    current: version === skill.hash,
    canary: version !== skill.hash && canary?.isCandidate === true,
    guards: (await checksIn(team, workspace, skill)).filter(isGuard),
  };
}

/** The versions that sessions may be on, the current one first. */
export async function servedVersions(team: Team, skill: Skill): Promise<string[]> {
  const { state } = await getSkillState(team.records, skill.name);
  const latest = (await findLatestTrial(team.records, state))?.value;
  const candidate = latest?.canary && chosenCandidate(latest)?.content;
  const earlier = state.promotions.toReversed().flatMap(({ from, to }) => [to, from]);
  return [...new Set([skill.hash, ...(candidate ? [candidate] : []), ...earlier])];
}

async function pinned(team: Team, skill: Skill, sessionKey: string): Promise<Served> {
  const id = servedId(team.clock.now(), skill.name, sessionKey);
  const row = await findServed(team, skill.name, sessionKey);
  const next = row && (await holds(team, skill, row.value)) ? row.value : await choose(team, skill, row ? null : id);
  if (row?.id === id && next === row.value) return next;
  await team.records.transact(
    row && row.id !== id ? [served.delete(row), served.put(id, next)] : [served.put(id, next, row)],
  );
  return next;
}

/** `draw` is null for a session that joins no canary: it has no id, or is under way and its scores would be of two texts. */
async function choose(team: Team, skill: Skill, draw: string | null): Promise<Served> {
  const { records } = team;
  const { state, row } = await getSkillState(records, skill.name);
  if (!state.isServed) await records.transact([skillStates.put(skill.name, { ...state, isServed: true }, row)]);
  const edits = state.promotions.flatMap(({ trial, kept }) => (kept === null ? trial : []));
  const current = { version: skill.hash, edits, recalls: state.recalls, canary: null };
  const trial = draw === null ? undefined : (await findLatestTrial(records, state))?.value;
  if (!trial || !isInCanary(trial) || trial.base !== skill.hash || trial.canary.until <= team.clock.now())
    return current;
  const [{ id }, candidate] = [trial.canary, chosenCandidate(trial)];
  const test = await canaryTests.find(records, id);
  if (!candidate || test?.skill !== skill.name || test.finding === "worse") return current;
  const isCandidate = hash32(`${id} ${draw}`) / 2 ** 32 < test.share;
  const canary = { id, since: team.clock.now(), isCandidate, feedback: false, checks: false };
  if (!isCandidate) return { ...current, canary };
  if (await isOut(team, trial)) return current;
  return { ...current, version: candidate.content, edits: [...edits, trial.id], canary };
}

async function holds(team: Team, skill: Skill, { version, edits, recalls, canary }: Served): Promise<boolean> {
  const { records } = team;
  if (version === skill.hash) return true;
  // The test's finding counts from the moment that it is stored, before the workflow has acted on it.
  if (canary?.isCandidate && (await canaryTests.find(records, canary.id))?.finding === "worse") return false;
  if ((await getSkillState(records, skill.name)).state.recalls !== recalls) return false;
  for (const trial of await trials.findMany(records, edits)) {
    // An edit that was taken out may be in a new canary, which has its own draw.
    const isDrawn = trial.verdict === "promoted" || trial.canary?.id === canary?.id;
    if (!isDrawn || (await isOut(team, trial))) return false;
  }
  if (!(await team.blobs.has(version))) return false;
  // The application may stop passing a variable once the skill has dropped it.
  const filled = variablesIn(await readText(team.blobs, skill.hash));
  return variablesIn(await readText(team.blobs, version)).every((name) => filled.includes(name));
}

async function isOut({ records }: Team, trial: Trial): Promise<boolean> {
  const { verdict, revert } = trial;
  if (revert !== null || verdict === "rejected" || verdict === "unchanged") return true;
  return verdict !== "promoted" && (await lapsedRules(records, trial)).length > 0;
}

/** For a restore of these paths: the writes that move every session of their skills to the restored text. */
export async function unpinning({ records }: Team, { skills }: Workspace, paths: string[]): Promise<RecordWrite[]> {
  const names = skills.flatMap(({ name, path }) => (paths.includes(path) ? name : []));
  return (await skillStates.getMany(records, names))
    .filter(({ value }) => value.isServed)
    .map((row) => skillStates.put(row.id, { ...row.value, recalls: row.value.recalls + 1 }, row));
}
