import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { oneLine, parseJson } from "#core/text";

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

/** Why an answer can't be used. */
export interface Fault {
  fault: string;
  /** The call itself failed, so asking again later may help. */
  isOutage?: boolean;
}

/** Asks for one JSON object. If that is unusable, or `use` rejects it, it says why and asks once more. */
export async function askForJson<Shape, Result extends object>(
  ask: (user: string) => Promise<{ text: string } | Fault>,
  schema: z.ZodType<Shape>,
  user: string,
  use: (answer: Shape, reply: string) => Result | Fault,
  { retry = true } = {},
): Promise<Result | Fault> {
  const attempt = async (message: string): Promise<Result | Fault> => {
    const reply = await ask(message);
    if ("fault" in reply) return reply;
    const read = readAnswer(schema, reply.text);
    return "fault" in read ? read : use(read.answer, reply.text);
  };
  const first = await attempt(user);
  return retry && "fault" in first ? attempt(withFault(user, first.fault)) : first;
}

/** The message for a second try. */
export function withFault(user: string, fault: string): string {
  return `${user}\n\nYour last answer could not be used: ${fault}.`;
}

/**
 * The JSON object that a reply gives as its answer. Of two that differ, either may be meant, so neither is taken.
 * `mismatch` replaces the schema's own message for a reply that has none.
 */
export function readAnswer<Shape>(
  schema: z.ZodType<Shape>,
  reply: string,
  mismatch?: string,
): { answer: Shape } | Fault {
  const parsed = answersIn(reply).map((each) => schema.safeParse(each));
  const [first, ...others] = parsed.filter((each) => each.success);
  if (first && others.every(({ data }) => isDeepStrictEqual(data, first.data))) return { answer: first.data };
  if (first) return { fault: "it held more than one JSON object, and they differ" };
  const error = parsed.at(-1)?.error;
  return { fault: mismatch ?? (error ? oneLine(z.prettifyError(error)) : "it was not JSON") };
}

/**
 * The objects that could be a reply's answer, in order. One on its own lines wins over one inside a sentence. Thinking is
 * skipped, and an answer that is broken or cut off gives none.
 */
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
