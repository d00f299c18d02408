import { z } from "zod";
import { addDays, dayOf, earlier } from "#core/base";
import { Harvest, isUntouched, REPORTS_FOLDER, readMergedReport, reportOf, writeHarvestReport } from "#core/formats";
import {
  allRules,
  type Correction,
  corrections,
  correctionsByTime,
  getSkillState,
  isActive,
  isHeld,
  type Rule,
} from "#core/records";
import { ONLY, Table } from "#core/store";
import type { Team } from "#core/teams";
import { maskPersonal } from "#core/text";
import { productionOf } from "#core/watch";
import { checkForNews, commit, type FileChange, rewrite, Workspace } from "#core/workspace";
import { digestOf } from "./digest.js";

const WINDOW_DAYS = 7;
/** How many of the latest reports are checked for a merge. */
const REPORTS_TIDIED = 30;

const harvests = new Table("harvest", z.object({ day: z.string(), at: z.string(), since: z.string() }));

export const HarvestResult = Harvest.extend({ report: z.string() });
export type HarvestResult = z.infer<typeof HarvestResult>;

/** Writes the day's report. It covers the last week, or back to the last harvest if that was longer ago. */
export async function harvest(team: Team): Promise<HarvestResult> {
  const workspace = await Workspace.currentWithSettings(team);
  const at = team.clock.now();
  const day = dayOf(at, workspace.timeZone);
  const last = await harvests.find(team.records, ONLY);
  const weekAgo = addDays(at, -WINDOW_DAYS);
  // With no harvest yet, every correction is still to be reported.
  const [first] = last
    ? []
    : await corrections.findMany(team.records, await correctionsByTime.values(team.records, { limit: 1 }));
  const reach = last?.at ?? first?.recordedAt ?? weekAgo;
  const since = last?.day === day ? last.since : earlier(reach, weekAgo);

  const gathered = await gather(team, workspace, day, since);
  const text = writeHarvestReport(reportOf(gathered));
  await commit(team, async (current) => ({ files: await tidyReports(team, current) }));
  const report = await reportPath(await Workspace.current(team), day);
  await commit(team, async (current) => {
    const { isNews, writes } = await checkForNews(team.records, "harvest", text);
    return {
      files: await rewrite(current, report, (present) => (isNews || present === "" ? text : present)),
      records: [harvests.overwrite(ONLY, { day, at, since }), ...writes],
    };
  });
  return { report, ...gathered };
}

async function gather(team: Team, workspace: Workspace, day: string, since: string): Promise<Harvest> {
  const scores = [];
  for (const { name } of workspace.skills) {
    scores.push({
      skill: name,
      ...productionOf((await getSkillState(team.records, name)).state, workspace.settings.threshold),
    });
  }
  const rules = await allRules(team.records);
  const logged = await corrections.findMany(
    team.records,
    await correctionsByTime.values(team.records, { from: since }),
  );
  return {
    day,
    since: dayOf(since, workspace.timeZone),
    digest: await digestOf(team),
    scores,
    rules: rules
      .filter((rule) => (isActive(rule) || hasGivenWay(rule)) && rule.createdAt >= since)
      .map(({ id, text, count, skills }) => ({ id, text, count, skills: skills.map(({ name }) => name) })),
    held: rules.filter(isHeld).map(({ id, risks }) => ({ id, risks })),
    errors: listed(logged),
  };
}

function listed(logged: readonly Correction[]): Harvest["errors"] {
  return logged
    .map(({ id, date, title, agent, skill, error, fix }) => ({
      id,
      date,
      title: title && maskPersonal(title),
      agent,
      skill,
      error: error && maskPersonal(error),
      fix,
    }))
    .sort((a, b) => (a.date ?? "").localeCompare(b.date ?? "") || a.id.localeCompare(b.id));
}

/** Makes one report of each two that git has merged. */
async function tidyReports({ records }: Team, workspace: Workspace): Promise<FileChange[]> {
  const paths = workspace.pathsOf("report").filter((path) => path.startsWith(`${REPORTS_FOLDER}/harvest-`));
  const files = [];
  for (const path of paths.sort().slice(-REPORTS_TIDIED)) {
    const merged = readMergedReport(await workspace.text(path));
    if (merged === undefined) continue;
    const errors = listed(await corrections.findMany(records, merged.errors));
    files.push(...(await rewrite(workspace, path, () => writeHarvestReport({ ...merged, errors }))));
  }
  return files;
}

/** The day's report is rewritten as the day goes on, unless a person has edited it. */
async function reportPath(workspace: Workspace, day: string): Promise<string> {
  for (let copy = 1; ; copy++) {
    const path = `${REPORTS_FOLDER}/harvest-${day}${copy === 1 ? "" : `-${copy}`}.md`;
    if (!workspace.files.has(path) || isUntouched(await workspace.text(path))) return path;
  }
}

/** A failed assertion's rule that a sweep retired for a person's. It stays listed, so that the next run writes the same report. */
function hasGivenWay({ source, status, skills }: Rule): boolean {
  return source === "scoring" && status === "latent" && skills.some(({ state }) => state === "tried");
}
