/** This many words in a row, from one case alone, are no coincidence. */
const COPIED_WORDS = 5;
/** The word that a rule makes its condition, however that is spelt. */
const SINGLED_OUT =
  /(?<=\b(?:ask(?:s|ed) (?:about|for)|is about|mentions?)\s+(?:the\s+)?["'“]?)(?!the\b)[\p{L}\d_-]{3,}/giu;

/**
 * What an edit has copied from one particular case, if anything: a name, a figure or a run of words that no other case
 * has, and that isn't in what the editor may rightly quote. Such an edit teaches the answer, not the rule.
 */
export function memorisedIn(added: string, prompts: readonly string[], quotable: string): string | undefined {
  const [edit, allowed] = [flat(added), flat(quotable)];
  const cases = prompts.map(flat);
  const singledOut = added.match(SINGLED_OUT) ?? [];
  return [
    ...namesIn(added),
    ...singledOut,
    ...prompts.flatMap((prompt) => [...namesIn(prompt), ...runsIn(prompt)]),
  ].find((words) => {
    const needle = flat(words);
    return (
      edit.includes(needle) && !allowed.includes(needle) && cases.filter((each) => each.includes(needle)).length === 1
    );
  });
}

/** A capital at the start of a sentence says nothing. Nor does a small number or a format, such as 10 or JSON. */
function namesIn(text: string): string[] {
  const names =
    text.match(
      /(?<=[\p{Ll}\d,;]\s+["'“(]?)\p{Lu}[\p{L}\d-]{2,}|[\p{L}\d]*\d[\p{L}\d._-]*[\p{L}\d]|\p{L}+(?:[_-]\p{L}+){2,}/gu,
    ) ?? [];
  return names.filter((name) => name.length > 2 && !/^\p{Lu}{1,5}$/u.test(name));
}

function runsIn(prompt: string): string[] {
  const words = wordsOf(prompt);
  return words.slice(COPIED_WORDS - 1).map((_, start) => words.slice(start, start + COPIED_WORDS).join(" "));
}

function wordsOf(text: string): string[] {
  return text.match(/\p{Script=Han}|[\p{L}\d]+/gu) ?? [];
}

function flat(text: string): string {
  return ` ${wordsOf(text.toLowerCase()).join(" ")} `;
}
