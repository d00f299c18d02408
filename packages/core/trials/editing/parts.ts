import { type Rule, skillSays } from "#core/records";
import { bareLines, gist, type Splice, spliceLines } from "#core/text";
import { saysSomething } from "#core/watch";
import { hunksBetween } from "#core/workspace";

const LIST_MARK = /^\s*(?:[-*+]|\d+[.)]) +/;
export const SENTENCE_END = /(?<=\p{L}{2}[.!?]|[\d\])][.!?])\s+(?=\p{Lu})/u;

/**
 * The parts of the edit from `before` to `after`, each with the text that lacks it: a rule, a sentence of any other new
 * line, or a line that was changed or removed.
 */
export function partsOf(
  before: string,
  after: string,
  rules: readonly Pick<Rule, "id" | "text">[],
): { name: string; without: string }[] {
  const parts = hunksBetween(bareLines(before), bareLines(after)).flatMap(({ newStart, added, removed }) => {
    const put = added.flatMap((line, offset) => (saysSomething(line) ? { line, start: newStart + offset } : []));
    const old = removed.filter(saysSomething);
    const ofLines = put.flatMap(({ line, start }, index) => {
      const replaced = old.slice(index, index + 1);
      const mark = LIST_MARK.exec(line)?.[0] ?? "";
      const sentences = line.slice(mark.length).split(SENTENCE_END);
      const fresh = sentences.filter((each) => !gist(replaced.join("")).includes(gist(each)));
      if (fresh.length < 2 || rules.some((rule) => skillSays(line, rule)))
        return { name: line.slice(mark.length), start, end: start + 1, lines: replaced };
      return fresh.map((name) => {
        const lines = [mark + sentences.filter((each) => each !== name).join(" ")];
        return { name, start, end: start + 1, lines };
      });
    });
    const end = newStart + added.length;
    const cuts = old.slice(put.length).map((line) => ({ name: `without ${line}`, start: end, end, lines: [line] }));
    return [...ofLines, ...cuts];
  });
  return parts.map(({ name, ...splice }) => ({
    name,
    without: withoutBareHeadings(before, spliceLines(after, [splice])),
  }));
}

/** A heading that came with some lines goes with the last of them. */
function withoutBareHeadings(before: string, after: string): string {
  const bare = hunksBetween(bareLines(before), bareLines(after)).flatMap(({ newStart, added, removed }): Splice[] =>
    removed.length > 0 || added.some(saysSomething)
      ? []
      : [{ start: newStart, end: newStart + added.length, lines: [] }],
  );
  return spliceLines(after, bare);
}
