import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { contentId } from "#core/base";
import { type Rule, skillSays } from "#core/records";
import { bareLines, escapeMarkdown, gist, oneLine, readSkillFile, redact, sectionEnd, spliceLines } from "#core/text";
import { findSafetyRules, hunksBetween } from "#core/workspace";
import { INVERTS } from "./meaning.js";

const RULES_HEADING = /^\W*(?:(?:learned|general|writing|output|style) )?(?:rules|guidelines|instructions)\W*$/i;
const NEW_TITLE = "Learned rules";
const NEW_HEADINGS = [`## ${NEW_TITLE}`, `# ${NEW_TITLE}`] as const;

/** Adds rules to the end of the skill's own list of rules, or under a new heading if it has none. */
export function addRules(skill: string, rules: readonly string[]): string {
  if (rules.length === 0) return skill;
  const { body } = readSkillFile(skill);
  const safety = findSafetyRules(skill).lines;
  const bullets = (mark: string): string[] => rules.map((rule) => `${mark} ${escapeMarkdown(oneLine(rule))}`);
  for (const heading of body.blocks.filter(
    ({ kind, title, start }) => kind === "heading" && RULES_HEADING.test(title) && !safety.has(start),
  )) {
    const end = sectionEnd(body, { ...heading, depth: 6 });
    const section = body.blocks.filter(({ start }) => start > heading.start && start < end);
    const first = section.findIndex(({ kind }) => kind === "item");
    // In a list of things to avoid, a rule would mean its opposite.
    if (first < 0 || INVERTS.test(body.lines.slice(heading.end, section[first]?.start).join(" "))) continue;
    const last = section.find((_, index) => index >= first && section[index + 1]?.kind !== "item");
    const mark = last && /^ *[-*+](?= )/.exec(body.lines[last.start] ?? "")?.[0];
    if (last && mark && isOutsideSafety(skill, last.end, [`${mark} Rule.`]))
      return spliceLines(skill, [{ start: last.end, end: last.end, lines: bullets(mark) }]);
  }
  const lead = [...(body.unclosed ? [body.unclosed.closer] : []), ...(body.lines.at(-1)?.trim() ? [""] : [])];
  const end = body.lines.length;
  // Only a top-level heading ends a top-level safety section.
  const heading = NEW_HEADINGS[isOutsideSafety(skill, end, [...lead, NEW_HEADINGS[0]]) ? 0 : 1];
  return spliceLines(skill, [{ start: end, end, lines: [...lead, heading, "", ...bullets("-")] }]);
}

/** Takes out the lines that are these rules, as when a newer rule overrules them. */
export function withoutRules(skill: string, rules: readonly Pick<Rule, "id" | "text">[]): string {
  const gone = bareLines(skill).flatMap((line, start) =>
    rules.some((rule) => skillSays(line, rule)) ? { start, end: start + 1, lines: [] } : [],
  );
  return gone.length === 0 ? skill : withoutEmptyList(spliceLines(skill, gone));
}

/** Puts new words in each line that is this rule. */
export function withRuleReworded(skill: string, rule: Pick<Rule, "id" | "text">, text: string): string {
  const splices = bareLines(skill).flatMap((line, start) => {
    const mark = /^\s*(?:(?:[-*+]|\d+[.)]) +)?/.exec(line)?.[0];
    const isOld = skillSays(line, rule) && line !== mark + escapeMarkdown(text);
    return isOld ? { start, end: start + 1, lines: [mark + escapeMarkdown(text)] } : [];
  });
  return spliceLines(skill, splices);
}

/** Darwin's own heading goes with its last rule. */
function withoutEmptyList(skill: string): string {
  const lines = bareLines(skill);
  const heading = Math.max(...NEW_HEADINGS.map((each) => lines.indexOf(each)));
  const next = lines.findIndex((line, index) => index > heading && line.trim() !== "");
  if (heading < 0 || (next >= 0 && !/^#{1,2} /.test(lines[next] ?? ""))) return skill;
  if (next >= 0) return spliceLines(skill, [{ start: heading, end: next, lines: [] }]);
  return spliceLines(skill, [{ start: heading - Number(lines[heading - 1] === ""), end: lines.length, lines: [] }]);
}

/** Whether the last of `lines`, put in at line `at`, would stand outside every safety section. */
function isOutsideSafety(skill: string, at: number, lines: readonly string[]): boolean {
  return !findSafetyRules(spliceLines(skill, [{ start: at, end: at, lines }])).lines.has(at + lines.length - 1);
}

/** Identifies a line by its words, however it is formatted and wherever it moves. A rule can contradict such an id. */
export function lineKey(line: string): string {
  return contentId("l", gist(line));
}

export function addedLines(before: string, after: string): string[] {
  return hunksBetween(bareLines(before), bareLines(after)).flatMap(({ added }) => added);
}

/** The keys of the lines that an edit adds, and of those that it only removes. */
export function editKeys(before: string, after: string): string[] {
  return hunksBetween(bareLines(before), bareLines(after)).flatMap(({ added, removed }) =>
    added.length === 0
      ? removed.filter((line) => line.trim()).map((line) => lineKey(`without ${line}`))
      : added.filter((line) => line.trim() && !NEW_HEADINGS.some((heading) => heading === line)).map(lineKey),
  );
}

export function unifiedDiff(path: string, before: string, after: string): string {
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${path}`, `b/${path}`, redact(before), redact(after), undefined, undefined, options);
}
