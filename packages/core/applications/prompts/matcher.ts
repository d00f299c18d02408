import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { servedVersions } from "#core/applications/canary";
import { Hash } from "#core/base";
import { currentName } from "#core/records";
import { READS_AT_ONCE } from "#core/store";
import type { Team } from "#core/teams";
import { bareLines, findFrontMatter, scrub } from "#core/text";
import type { Conversation } from "#core/traces/otlp";
import { readText, type Skill, type Workspace } from "#core/workspace";
import { noteVersion, promptRecords } from "./record.js";
import { type Match, matchTemplate, type Template, templateOf, withPlainEndings } from "./template.js";

export interface Attribution {
  skill: string;
  version: string | null;
  variables: Record<string, string>;
  /** What the application put around the skill's text in its system prompt. Empty if that is unknown. */
  before: string;
  after: string;
}

/** With no run of text as long as this, in bytes, a template is found in prompts that have nothing to do with it. */
const MIN_ANCHOR = 32;

/** One way that a version may be sent: whole, or without its front matter. */
interface Form extends Template {
  /** How much of it is constant. */
  size: number;
  /** Its longest literal, which rules out most prompts in one search. */
  anchor: string;
}

type Candidate = Form & { skill: string; version: string };
type Found = Candidate & Match;

const formsByVersion = new LRUCache<string, Form[]>({
  maxSize: 8_000_000,
  sizeCalculation: (forms) => forms.reduce((sum, { size }) => sum + size, 200),
});

/** Says which skill made a trace, in which version and with which values. It reads a skill when it first needs it. */
export async function promptMatcher(
  team: Team,
  workspace: Workspace,
): Promise<(conversation: Conversation) => Promise<Attribution | undefined>> {
  const limit = pLimit(READS_AT_ONCE);
  const read = new Map<Skill, Promise<Candidate[]>>();
  const candidatesOf = (skill: Skill): Promise<Candidate[]> => {
    const candidates = read.get(skill) ?? limit(() => readCandidates(team, skill));
    read.set(skill, candidates);
    return candidates;
  };
  const noted = new Set<string>();

  return async ({ system, stated }) => {
    const name = stated.skill === null ? null : await currentName(team.records, workspace, stated.skill);
    const named = workspace.skills.find((skill) => skill.name === name);
    const version = named || name === null ? (Hash.safeParse(stated.version?.toLowerCase()).data ?? null) : null;
    const all = (await Promise.all((named ? [named] : workspace.skills).map(candidatesOf))).flat();
    const ofVersion = all.filter((each) => each.version === version);
    const isStated = named !== undefined || ofVersion.length > 0;

    const prompt = withPlainEndings(system);
    const found = bestOf(
      (ofVersion.length > 0 ? ofVersion : all).flatMap((candidate) => {
        const isTelling = isStated ? candidate.anchor !== "" : isLongEnough(candidate);
        const match =
          isTelling && prompt.includes(candidate.anchor) && matchTemplate(candidate, prompt, stated.variables);
        return match ? [{ ...candidate, ...match }] : [];
      }),
    );
    const owners = new Set(ofVersion.map(({ skill }) => skill));
    const skill = named?.name ?? found?.skill ?? (owners.size === 1 ? ofVersion[0]?.skill : undefined);
    if (skill === undefined) return undefined;
    if (found && !noted.has(`${skill} ${found.version}`)) {
      noted.add(`${skill} ${found.version}`);
      await noteVersion(team.records, skill, found.version);
    }
    const unlessBlank = (text: string): string => (text.trim() === "" ? "" : text);
    return {
      skill,
      version: version ?? found?.version ?? null,
      variables: { ...found?.variables, ...stated.variables },
      before: found ? unlessBlank(prompt.slice(0, found.start)) : "",
      after: found ? unlessBlank(prompt.slice(found.end)) : "",
    };
  };
}

/**
 * The one that explains most of the prompt, since an edit that adds a line contains its parent. Of a skill's equals,
 * that is the newest. There is none if another skill explains as much, or stands beside it.
 */
function bestOf(matches: readonly Found[]): Found | undefined {
  const [best, ...others] = matches.toSorted((a, b) => b.size - a.size);
  if (!best) return undefined;
  const isRival = ({ skill, size, start, end }: Found): boolean =>
    skill !== best.skill && (size === best.size || end <= best.start || start >= best.end);
  return others.some(isRival) ? undefined : best;
}

async function readCandidates(team: Team, skill: Skill): Promise<Candidate[]> {
  const seen = (await promptRecords.find(team.records, skill.name))?.versions ?? [];
  const candidates: Candidate[] = [];
  for (const version of new Set([...(await servedVersions(team, skill)), ...seen]))
    for (const form of await formsOf(team, version)) candidates.push({ ...form, skill: skill.name, version });
  return candidates;
}

/** None for a version whose text has been pruned or forgotten. */
async function formsOf({ blobs }: Team, version: string): Promise<Form[]> {
  const known = formsByVersion.get(version);
  if (known) return known;
  if (!(await blobs.has(version))) return [];
  const forms = formsIn(await readText(blobs, version));
  formsByVersion.set(version, forms);
  return forms;
}

function formsIn(text: string): Form[] {
  // A trace is masked, so the skill must be too. There, one mask stands for all of "{{user}}@example.com".
  const lines = bareLines(scrub(text).replace(/(?<=\}\})@[\w-]+(?:\.[\w-]+)+/g, ""));
  const bodyStart = (findFrontMatter(lines)?.end ?? -1) + 1;
  return [...new Set([0, bodyStart])].map((start) => {
    const template = templateOf(lines.slice(start).join("\n"));
    const anchor = template.literals.reduce((longest, each) => (each.length > longest.length ? each : longest)).trim();
    return { ...template, anchor, size: template.literals.join("").length };
  });
}

function isLongEnough({ anchor }: Form): boolean {
  return Buffer.byteLength(anchor) >= MIN_ANCHOR;
}

/** Whether a skill with this text would be recognised in traces that don't name it. */
export function isRecognisable(text: string): boolean {
  return formsIn(text).every(isLongEnough);
}
