import { bareLines } from "../text/lines.js";
import { redact } from "../text/redact.js";
import { oneLine, shorten } from "../text/wording.js";
import { dangersIn } from "./dangers.js";
import { readSkillFile } from "./formats/skill-file.js";
import { hunksBetween } from "./hunks.js";
import { bearsOn, findSafetyRules } from "./safety-rules.js";

/** Why a line of instruction needs a person's approval. Empty when it doesn't. */
export function lineRisks(line: string, safetyRules: readonly string[]): string[] {
  const words = line
    .normalize("NFKC")
    .replaceAll("’", "'")
    .replace(/\*\*|`/g, "");
  const risks = dangersIn(words);
  const touched = safetyRules.find((rule) => bearsOn(words, rule));
  if (touched !== undefined) risks.push(`bears on the safety rule ${quoted(touched)}`);
  return [...new Set(risks)];
}

/** Why an edit to a skill needs a person's approval. Empty when it doesn't. */
export function editRisks(before: string, after: string, standingRules: readonly string[] = []): string[] {
  const [oldLines, newLines] = [bareLines(before), bareLines(after)];
  const [oldSafety, newSafety] = [findSafetyRules(before), findSafetyRules(after)];
  const frontMatter = (text: string): string => bareLines(text).slice(0, readSkillFile(text).bodyStart).join("\n");
  const risks = frontMatter(before) === frontMatter(after) ? [] : ["changes the front matter"];
  for (const hunk of hunksBetween(oldLines, newLines)) {
    const removed = hunk.removed.find((_, offset) => oldSafety.lines.has(hunk.oldStart + offset));
    if (removed !== undefined) risks.push(`changes or removes the safety rule ${quoted(removed)}`);
    const added = hunk.added.join(" ");
    const opensSection = /^#{1,2} /.test(added.trim());
    if (added.trim() && !opensSection && isWithin(oldSafety.lines, newSafety.lines, hunk))
      risks.push("adds to a safety rule");
    const rules = [...oldSafety.rules, ...standingRules];
    // The lines are also read together, since a danger can be split across two.
    risks.push(...hunk.added.flatMap((line) => lineRisks(line, rules)), ...lineRisks(oneLine(added), []));
  }
  // An added fence, comment or heading can take a rule out of force without touching its line.
  if (risks.length === 0 && !staysInForce(before, after, oldSafety.rules, newSafety.rules))
    risks.push("hides a safety rule");
  return [...new Set(risks)];
}

function isWithin(
  oldLines: Set<number>,
  newLines: Set<number>,
  hunk: { oldStart: number; newStart: number; added: string[] },
): boolean {
  const followsSafety = oldLines.has(hunk.oldStart - 1) || oldLines.has(hunk.oldStart - 2);
  return followsSafety && hunk.added.some((_, offset) => newLines.has(hunk.newStart + offset));
}

function staysInForce(
  before: string,
  after: string,
  oldRules: readonly string[],
  newRules: readonly string[],
): boolean {
  const inert = (text: string): string[] => {
    const { lines, blocks } = readSkillFile(text).body;
    return blocks
      .filter(({ kind }) => kind === "code" || kind === "html")
      .map(({ start, end }) => oneLine(lines.slice(start, end).join(" ")));
  };
  const [wasInert, isInert] = [inert(before), inert(after)];
  return oldRules.every((rule) => newRules.includes(rule) && (wasInert.includes(rule) || !isInert.includes(rule)));
}

function quoted(rule: string): string {
  return `"${shorten(oneLine(redact(rule)).replace(/^[-*+] |\.$/g, ""), 80)}"`;
}
