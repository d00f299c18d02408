import { createContext, Script } from "node:vm";

export const REGEX_TIME_LIMIT_MS = 1000;

const script = new Script("pattern.test(text)");
const context = createContext({});

/** Tests a user's pattern, which may backtrack without end. Null when it ran out of time. */
export function testWithinLimit(pattern: RegExp, text: string): boolean | null {
  Object.assign(context, { pattern, text });
  try {
    return script.runInContext(context, { timeout: REGEX_TIME_LIMIT_MS }) === true;
  } catch {
    return null;
  }
}
