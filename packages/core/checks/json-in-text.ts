import { isCollection, visit } from "yaml";
import { parseJson, parseYaml } from "#core/text";

/** promptfoo looks no further than this for the end of an object. */
const MAX_OBJECT_LENGTH = 100_000;

const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|[{}]/g;
const BRACE = /[{}]/g;
/** Quoted text and URLs are matched only so that a `//` inside them is passed over. */
const QUOTED_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"?|(?<![a-z])'(?:[^'\\\n]|\\.|'(?=[a-z]))*'?|(?<!:\/?|:\/\/\S*)(\/\/).*/gi;

/**
 * The outermost objects in a text. Like promptfoo, it forgives bare keys, single quotes, comments and missing
 * closing braces, and takes no list for an object. It is quadratic at worst, so call it under a time limit.
 */
export function findJsonObjects(text: string): unknown[] {
  const objects: unknown[] = [];
  for (let start = text.indexOf("{"); start >= 0; ) {
    const rest = text.slice(start, start + MAX_OBJECT_LENGTH);
    const found = readBraced(rest, STRING_OR_BRACE, parseJson) ?? readBraced(rest, BRACE, parseLoosely, true);
    if (found) objects.push(found.object);
    start = text.indexOf("{", start + (found?.length ?? 1));
  }
  return objects;
}

function readBraced(
  text: string,
  tokens: RegExp,
  parse: (text: string) => unknown,
  mayBeCutOff = false,
): { object: unknown; length: number } | undefined {
  let [depth, length] = [0, text.length];
  for (const { 0: token, index } of text.matchAll(tokens)) {
    depth += token === "{" ? 1 : token === "}" ? -1 : 0;
    if (depth > 0) continue;
    length = index + 1;
    break;
  }
  if (depth > 0 && (!mayBeCutOff || length === 1)) return undefined;
  const object = parse(text.slice(0, length) + "}".repeat(depth));
  return object === undefined ? undefined : { object, length };
}

function parseLoosely(text: string): unknown {
  const source = text.replace(QUOTED_OR_COMMENT, (match, comment) => (comment ? `#${match.slice(2)}` : match));
  const yaml = parseYaml(source, {
    customTags: ["timestamp"],
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "silent",
  });
  let isObject = yaml.errors.length + yaml.warnings.length === 0;
  visit(yaml, {
    Pair: (_, { key }) => {
      isObject &&= !isCollection(key);
    },
  });
  try {
    return isObject ? yaml.toJS() : undefined;
  } catch {
    return undefined;
  }
}
