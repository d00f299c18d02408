// A tag that stands alone in code marks is being spoken of. "<private key>" is a placeholder.
const TAG = /<(?!(?<=`<)\/?private>`)(\/?)private(?:\s{1,8}[\w-]{1,40}=[^<>]{0,200})?\s{0,8}>/gi;

/** Leaves out what stands in `<private>` tags. A tag that is never closed takes the rest of the text. */
export function withoutPrivate(text: string): string {
  return replacePrivate(text, () => "");
}

/** For an output that may be a transcript in JSON, where a tag that is never closed ends with its string. */
export function withoutPrivateStrings(output: string): string {
  if (!/^\s*[[{]\s*["{]/.test(output) || !/<private/i.test(output)) return output;
  return output.replace(
    /"([^"\\\n]*(?:\\.[^"\\\n]*)*)("?)/g,
    (_, text: string, end: string) => `"${withoutPrivate(text)}${end}`,
  );
}

/** For a log, whose lines keep their numbers. A tag that is never closed stays, so that it costs no later entry. */
export function blankPrivate(log: string): string {
  return replacePrivate(log, (passage, isClosed) => (isClosed ? passage.replace(/[^\r\n]+/g, "") : passage));
}

function replacePrivate(text: string, replace: (passage: string, isClosed: boolean) => string): string {
  if (!text.includes("<") || !/<private/i.test(text)) return text;
  const hasClosingTag = /<\/private/i.test(text);
  let [kept, from, depth] = ["", 0, 0];
  for (const { 0: tag, 1: closes, index } of text.matchAll(TAG)) {
    const isTypeArgument = tag === "<Private>" && !hasClosingTag && /\w/.test(text.charAt(index - 1));
    if (isTypeArgument || (closes && depth === 0)) continue;
    if (depth === 0) [kept, from] = [kept + text.slice(from, index), index];
    depth += closes ? -1 : 1;
    if (depth === 0) [kept, from] = [kept + replace(text.slice(from, index + tag.length), true), index + tag.length];
  }
  return kept + (depth > 0 ? replace(text.slice(from), false) : text.slice(from));
}
