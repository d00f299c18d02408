import type { Node } from "jsonc-parser";
import { MAX_DEPTH } from "#core/text";

const GAP = /(?:\s|\/\/[^\r\n\u2028\u2029]*|\/\*[\s\S]*?\*\/)*/y;
const STRING = /"(?:[^"\\\r\n]|\\\r\n|\\[\s\S])*"|'(?:[^'\\\r\n]|\\\r\n|\\[\s\S])*'/y;
const NAME = /[\p{ID_Start}$_][\p{ID_Continue}$]*/uy;
const NUMBER = /[+-]?(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|Infinity|NaN)/iy;
const KEYWORD = /true|false|null/y;
const ESCAPED: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", 0: "\0" };

export class Json5Error extends Error {
  constructor(
    readonly offset: number,
    problem = "this is not valid JSON5",
  ) {
    super(problem);
  }
}

/** Where the white space and comments that start at `offset` end. */
export function endOfGap(text: string, offset: number): number {
  GAP.lastIndex = offset;
  return offset + (GAP.exec(text)?.[0].length ?? 0);
}

/** jsonc-parser's tree, for the wider syntax that it can't read: bare keys, single quotes and more kinds of number. */
export function parseJson5(text: string): Node {
  let [at, depth] = [0, 0];
  const skipGap = (): number => {
    at = endOfGap(text, at);
    return at;
  };
  const fail = (): never => {
    throw new Json5Error(at);
  };
  const takes = (mark: string): boolean => text[skipGap()] === mark && ++at > 0;

  function token(pattern: RegExp, type: Node["type"], read: (raw: string) => unknown): Node | undefined {
    const offset = skipGap();
    pattern.lastIndex = offset;
    const raw = pattern.exec(text)?.[0];
    if (raw === undefined) return undefined;
    at += raw.length;
    return { type: raw === "null" && type === "boolean" ? "null" : type, offset, length: raw.length, value: read(raw) };
  }

  function property(): Node {
    const key = token(STRING, "string", unquote) ?? token(NAME, "string", String) ?? fail();
    const children = [key, takes(":") ? value() : fail()];
    return { type: "property", offset: key.offset, length: at - key.offset, children };
  }

  function container(type: Node["type"], closer: string, member: () => Node): Node {
    if (++depth > MAX_DEPTH) throw new Json5Error(at, `this is nested more than ${MAX_DEPTH} deep`);
    const [offset, children]: [number, Node[]] = [at - 1, []];
    for (let mayGoOn = true; !takes(closer); mayGoOn = takes(",")) children.push(mayGoOn ? member() : fail());
    depth--;
    return { type, offset, length: at - offset, children };
  }

  function value(): Node {
    if (takes("{")) return container("object", "}", property);
    if (takes("[")) return container("array", "]", value);
    return (
      token(STRING, "string", unquote) ??
      token(NUMBER, "number", Number) ??
      token(KEYWORD, "boolean", JSON.parse) ??
      fail()
    );
  }

  const root = value();
  return skipGap() === text.length ? root : fail();
}

function unquote(raw: string): string {
  return raw.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|\r\n|[\s\S])/g, (_, code: string) => {
    if (/^[\r\n\u2028\u2029]/.test(code)) return "";
    return code.length > 2 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code);
  });
}
