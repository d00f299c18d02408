import { MARKER, readTags } from "#core/formats/log";
import type { Correction } from "#core/records";
import { bareLines, maskPersonal, oneLine } from "#core/text";

const MAX_RULES_PER_CORRECTION = 20;
const LONGEST_REMEDY = 400;
const FENCE = /^[ \t]{0,8}(?:```|~~~).*$/m;
const POINTS_AHEAD = /\b(?:this|these|following|follows|like|below|so|example)\b/i;
const PLACEHOLDER = /^(?:tbd|todo|n\/a|none|[-?.…]+)\.?$/i;
const LIST_MARK = /^\s*(?:[-*+]|\d+[.)]) +/;
const PAST_TENSE = /^(?:\p{Lu}\p{Ll}{2,}[^e\W]ed|Made|Ran|Rewrote|Kept|Built|Took|Used)\b/u;

type Said = Pick<Correction, "source" | "title" | "fix">;

/** A person's fix is one rule. A failed output has a line for each assertion, so that repeats of each add up. */
export function ruleTexts({ source, title, fix }: Said): string[] {
  if (source === "scoring")
    return bareLines(fix ?? "")
      .map(asLine)
      .filter(Boolean)
      .slice(0, MAX_RULES_PER_CORRECTION);
  const text = asLine(withoutExample(unquoted(fix ?? "")));
  if (PLACEHOLDER.test(text)) return [];
  if (text === "" || source === "person") return [text].filter(Boolean);
  // What was done once is no instruction, and means little without what it was done about.
  return [
    PAST_TENSE.test(text) && title ? `${maskPersonal(title)}. What fixed it before: ${opening(text)}` : opening(text),
  ];
}

/** Whether the fix is one of Darwin's own lines, pasted with its comment. */
export function quotesRule({ fix }: Pick<Correction, "fix">): boolean {
  return MARKER.exec(fix ?? "")?.[2]?.startsWith(" id=r-") ?? false;
}

function unquoted(fix: string): string {
  return quotesRule({ fix }) ? readTags(fix.replace(MARKER, "")).rest : fix;
}

/** A long example stays in the log. Code that is short, or that the sentence points to, is part of the rule. */
function withoutExample(fix: string): string {
  const [before = "", code = "", ...after] = fix.split(FENCE);
  const lead = before.trim();
  const standsAlone = lead.split(/\s+/).length >= 6 && !POINTS_AHEAD.test(lead.slice(-80));
  const isExample = after.length > 0 && standsAlone && bareLines(code.trim()).length > 2;
  return isExample ? [lead.replace(/:$/, "."), ...after.filter((_, index) => index % 2 === 0)].join("\n") : fix;
}

function asLine(text: string): string {
  const isList = LIST_MARK.test(text) || /^[^\n]*:\s*\n/.test(text);
  const pieces = bareLines(text.trim()).map((line, index, lines) => {
    if (!isList || !LIST_MARK.test(line)) return ` ${line}`;
    const isParted = index === 0 || /[.:;!?,]$/.test(lines[index - 1]?.trimEnd() ?? "");
    return `${isParted ? " " : "; "}${line.replace(LIST_MARK, "")}`;
  });
  return oneLine(pieces.join(""));
}

function opening(text: string): string {
  if (text.length <= LONGEST_REMEDY) return text;
  const ends = [...text.matchAll(/[.!?](?= \p{Lu})|。/gu)].map(({ index }) => index + 1);
  return text.slice(0, ends.findLast((end) => end <= LONGEST_REMEDY) ?? ends[0]);
}
