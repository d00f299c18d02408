/** Undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const OBJECT_OR_THINKING = /\{(?=\s*["}])|<(\/?)think(?:ing)?>/g;
const STRING_OR_BRACE = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}]/g;
/** Each broken object may be read to the end of the reply, so the work on them is bounded. */
const MOST_BROKEN = { objects: 1000, characters: 2_000_000 };
/** How much of the text on each side of an object is looked at. */
const MARGIN = 200;

interface Found {
  /** Undefined if it is not valid JSON. */
  value: unknown;
  /** Higher for an object that is set apart from the prose. */
  rank: number;
}

/**
 * The JSON object that a model's reply gives as its answer. Null if there is none, or if it is broken or cut off.
 * Of several, one on lines of its own wins over one inside a sentence, and then the last wins. Thinking is passed over.
 */
export function jsonIn(reply: string): unknown {
  return answersIn(reply).at(-1) ?? null;
}

/** The objects that have an equal claim to be a reply's answer, in their order. */
export function answersIn(reply: string): unknown[] {
  const found = objectsIn(reply);
  const best = found.reduce((highest, { rank }) => Math.max(highest, rank), -1);
  return found.filter(({ rank, value }) => rank === best && value !== undefined).map(({ value }) => value);
}

function objectsIn(reply: string): Found[] {
  const found: Found[] = [];
  const broken = { objects: 0, characters: 0 };
  let [readTo, beforeThinking] = [0, 0];
  for (const { index: start, 1: slash } of reply.matchAll(OBJECT_OR_THINKING)) {
    if (start < readTo) continue;
    if (slash !== undefined) {
      // Some servers leave out the opening tag.
      if (slash) found.splice(beforeThinking);
      else beforeThinking = found.length;
      continue;
    }
    const end = endOfObject(reply, start) ?? reply.length;
    const value = parseJson(reply.slice(start, end));
    const [before, after] = [reply.slice(Math.max(0, start - MARGIN), start), reply.slice(end, end + MARGIN)];
    // One item of a list, or a part of a broken object, would pass for the whole answer.
    const isListed = (readTo > 0 && /^\s*,\s*$/.test(reply.slice(readTo, start))) || /^\s*,\s*\{\s*"/.test(after);
    const isPart = isListed || (broken.objects > 0 && /(?:"\s*:|\[)\s*$/.test(before));
    if (value !== undefined) readTo = end;
    else {
      broken.characters += end - start;
      if (++broken.objects > MOST_BROKEN.objects || broken.characters > MOST_BROKEN.characters) return [];
    }
    if (!isPart) found.push({ value, rank: rankOf(value, before, after) });
  }
  return found;
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(STRING_OR_BRACE)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) return start + index + 1;
  }
  return undefined;
}

function rankOf(value: unknown, before: string, after: string): number {
  if (value && Object.keys(value).length === 0) return -1;
  const startsLine = /(?:^|\n|```\w*|<\/\w+>)[ \t]*$/.test(before);
  const endsLine = /^[ \t\r]*(?:$|\n|```|<)/.test(after);
  const followsColon = /:[ \t]*$/.test(before);
  const apart = Number(startsLine || followsColon) + Number(endsLine);
  // A broken object wins only if it stands further apart. Then it is the answer, and the valid one is an example.
  return apart * 2 + Number(value !== undefined);
}
