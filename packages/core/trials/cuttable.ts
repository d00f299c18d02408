import { type Assertion, sentencesOf } from "#core/checks";
import { gist, readSkillFile, topicsOf } from "#core/text";
import { checksIn } from "#core/trials/drafting";
import { findSafetyRules, missingFrom } from "#core/workspace";

const SHORTEST_LITERAL = 4;
/** Of the telling words in an assertion's question, the share that a sentence about the same thing has. */
const SAME_TOPIC = 0.6;

/** Outside quotes. */
const NEXT_PART = /(?:[,;:] | and | but )(?=(?:[^"]*"[^"]*")*[^"]*$)/;

export interface Cuttable {
  /** Counted from 0. */
  line: number;
  /** It repeats an earlier line under the same heading. */
  isRepeat: boolean;
}

/**
 * The lines that a shortening may touch: plain ones whose every clause an assertion tests, so that a bad cut would
 * show, and repeats. `isKept` names those that came from a correction.
 */
export function cuttableLines(
  skill: string,
  assertions: readonly Assertion[],
  isKept: (line: string) => boolean,
): Cuttable[] {
  const { lines, blocks } = readSkillFile(skill).body;
  const safety = findSafetyRules(skill).lines;
  const said = new Set<string>();
  return blocks.flatMap(({ kind, start, end }): Cuttable[] => {
    const text = lines[start] ?? "";
    if (kind !== "item" && (kind !== "text" || text.trimEnd().endsWith(":"))) said.clear();
    // Taking out a numbered step would change what the others refer to.
    if ((kind !== "item" && kind !== "text") || end > start + 1 || /^\s*\d|:\s*$/.test(text)) return [];
    const isRepeat = said.has(gist(text));
    said.add(gist(text));
    if (safety.has(start) || isKept(text)) return [];
    const sentences = sentencesOf(text.replaceAll("`", '"')).flatMap((sentence) => sentence.split(NEXT_PART));
    const isTested = sentences.length > 0 && sentences.every((each) => assertions.some((one) => tests(one, each)));
    return isRepeat || isTested ? [{ line: start, isRepeat }] : [];
  });
}

function tests(assertion: Assertion, sentence: string): boolean {
  const { value, check, fix } = assertion;
  if (fix !== null && gist(fix).includes(gist(sentence))) return true;
  if (checksIn(sentence).some((each) => missingFrom([assertion], [each]).length === 0)) return true;
  if (typeof value === "string" && value.length >= SHORTEST_LITERAL && gist(sentence).includes(`"${gist(value)}`))
    return true;
  const [asked, said] = [topicsOf(check ?? ""), topicsOf(sentence)];
  const shared = asked.filter((topic) => said.includes(topic)).length;
  return shared >= 2 && shared >= asked.length * SAME_TOPIC && shared * 2 >= said.length;
}
