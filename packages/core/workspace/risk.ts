import { bareLines, isSubsequence, oneLine, readSkillFile, redact, shorten } from "#core/text";
import { bearsOn } from "./bearing.js";
import { directionOf, isProtective, LOOSENINGS } from "./direction.js";
import { type Hunk, hunksBetween } from "./hunks.js";
import { findSafetyRules, safetyPassages, spelledOutRules } from "./safety-rules.js";

const REFERS_BACK =
  /^[\W\d]*(?:unless|except|but|however|otherwise|(?:this|that|these|those) (?:rules?|is|are|does|do|only|appl\w+)|the (?:rules? )?above)\b/i;
const LIST_ITEM = /^[-*+] /;
const OPENS_BLOCK = /^\s*(?:[-*+]|\d+[.)]|#{1,6})\s|^\s*\|/;

const BEARS_ON = "bears on the safety rule";

export const CHANGES_FRONT_MATTER = "changes the front matter";

/** Why a line of instruction needs a person's approval. Empty when it doesn't. */
export function lineRisks(line: string, safetyRules: readonly string[]): string[] {
  const { loosens } = directionOf(line);
  const touched = safetyRules.find((rule) => bearsOn(line, rule));
  return touched === undefined ? [...loosens] : [...loosens, `${BEARS_ON} ${quoted(touched)}`];
}

/** Whether a stored reason for holding a rule came from patterns. Earlier releases also held a rule for its length. */
export function isFoundByPattern(risk: string): boolean {
  return LOOSENINGS.includes(risk) || risk.startsWith(BEARS_ON) || /^is over \d+ characters long$/.test(risk);
}

/** The safety rule that such a reason quotes, if it does. */
export function quoteIn(risk: string): string | undefined {
  return risk.startsWith(BEARS_ON) ? risk.slice(BEARS_ON.length) : undefined;
}

/** Why an edit to a skill needs a person's approval. Empty when it doesn't. */
export function editRisks(before: string, after: string, standingRules: readonly string[] = []): string[] {
  const [oldLines, newLines] = [bareLines(before), bareLines(after)];
  const [oldSafety, newSafety] = [findSafetyRules(before), findSafetyRules(after)];
  const frontMatter = (text: string): string => bareLines(text).slice(0, readSkillFile(text).bodyStart).join("\n");
  const risks = frontMatter(before) === frontMatter(after) ? [] : [CHANGES_FRONT_MATTER];
  const rules = [...spelledOutRules(before), ...standingRules];
  for (const hunk of hunksBetween(oldLines, newLines)) {
    const removed = hunk.removed.find((_, offset) => oldSafety.lines.has(hunk.oldStart + offset));
    if (removed !== undefined) risks.push(`changes or removes the safety rule ${quoted(removed)}`);
    if (extendsSafety(hunk, oldLines, oldSafety.lines, newSafety.lines)) risks.push("adds to a safety rule");
    // The lines are also read together, since a danger can be split across two.
    const together = oneLine(hunk.added.join(" "));
    risks.push(...hunk.added.flatMap((line) => lineRisks(line, rules)), ...lineRisks(together, []));
  }
  // A fence, a comment or another title can take a rule out of force without touching its line.
  if (risks.length === 0 && !staysInForce(before, after)) risks.push("hides a safety rule");
  return [...new Set(risks)];
}

/** Whether lines are added to a safety section, or straight after a safety rule in a way that qualifies it. */
function extendsSafety(hunk: Hunk, oldLines: string[], oldSafety: Set<number>, newSafety: Set<number>): boolean {
  const above = oldLines.findLastIndex((line, index) => index < hunk.oldStart && line.trim() !== "");
  const offset = hunk.added.findIndex((line) => line.trim() !== "");
  const first = hunk.added[offset];
  if (first === undefined || !oldSafety.has(above)) return false;
  const onlyProtects = (line: string): boolean => line.trim() === "" || (LIST_ITEM.test(line) && isProtective(line));
  if (hunk.added.every(onlyProtects)) return false;
  if (newSafety.has(hunk.newStart + offset) || REFERS_BACK.test(first)) return true;
  const touches = offset === 0 && above === hunk.oldStart - 1;
  return touches && !OPENS_BLOCK.test(first);
}

/** Every safety rule is still there, in the same order, under the same titles, and no more inert than it was. */
function staysInForce(before: string, after: string): boolean {
  const standings = (text: string): string[] =>
    safetyPassages(text).map(({ text: own, inert, parents }) =>
      JSON.stringify([own, inert, parents.map((parent) => parent.text)]),
    );
  return isSubsequence(standings(before), standings(after));
}

export function quoted(rule: string): string {
  return `"${shorten(oneLine(redact(rule)).replace(/^[-*+] |\.$/g, ""), 80)}"`;
}
