import { createScanner, visit } from "jsonc-parser";
import { InputError } from "#core/base";
import { parseJson } from "./json.js";
import { lineAt } from "./lines.js";

/** The nesting limit for JSON and YAML, whose parsers recurse until the stack runs out. */
export const MAX_DEPTH = 200;

/** Throws InputError where jsonc-parser would go too deep, in valid JSON or not. */
export function refuseDeepJson(text: string, path: string): void {
  let depth = 0;
  const enter = (offset: number): void => {
    if (++depth > MAX_DEPTH)
      throw new InputError(`${path}:${lineAt(text, offset)}: this is nested more than ${MAX_DEPTH} deep.`);
  };
  const leave = (): void => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
}

/**
 * Parses truncated JSON up to the last whole object in its list, and gives where that object ends. The list is
 * the value itself or one of its fields. Undefined if the text is not cut off, or is broken before that place.
 */
export function beforeTheCut(text: string): { value: unknown; end: number } | undefined {
  const scanner = createScanner(text, true);
  const open: string[] = [];
  let [end, closing] = [0, ""];
  do {
    scanner.scan();
    const sign = text[scanner.getTokenOffset()];
    if (sign === "[" || sign === "{") open.push(sign);
    else if (sign === "]" || sign === "}") open.pop();
    if (open.length === 0 || open.length > MAX_DEPTH) return undefined;
    const around = sign === "}" && open.length <= 2 ? open.join("") : "";
    if (around === "[" || around === "{[") [end, closing] = [scanner.getPosition(), around === "[" ? "]" : "]}"];
  } while (scanner.getPosition() < text.length);
  const value = parseJson(text.slice(0, end) + closing);
  return value === undefined ? undefined : { value, end };
}
