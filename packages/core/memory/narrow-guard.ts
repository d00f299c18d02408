import { z } from "zod";
import { type Assertion, assertionFault, describeAssertion, scoreTrace, wordsOf } from "#core/checks";
import { redact } from "#core/text";
import type { ToolCall } from "#core/traces";

const Texts = z.array(z.string().min(1).max(1000)).min(1).max(200);
/** More exceptions than this would hardly be a rule any more. */
const MOST_EXCEPTIONS = 3;

/** The fields of a guard that a narrower one replaces. */
export const Narrowing = z.strictObject({
  value: Texts.optional(),
  without: Texts.optional(),
  files: Texts.optional(),
});
export type Narrowing = z.infer<typeof Narrowing>;

export const Narrower = z.object({
  fields: Narrowing,
  demand: z.string(),
  passes: z.array(z.string()).describe("The calls that people let through. It passes them all."),
  stops: z.array(z.string()).describe("Those that they left stopped. It still stops them all."),
});
export type Narrower = z.infer<typeof Narrower>;

/** One way to let more through. */
type Exception = (check: Assertion) => Narrowing;

/**
 * A guard that passes the overridden calls and still stops the upheld ones, by the scorer's own verdicts. Null if a few
 * exceptions don't make one. Each text is a stop's evidence: a command, a path or a call.
 */
export function narrowGuard(
  guard: Assertion,
  { overridden, upheld }: { overridden: readonly string[]; upheld: readonly string[] },
): Narrower | null {
  // Evidence is redacted and cut short, and the guard may have changed since.
  const isUsable = (text: string): boolean => resultOn(guard, text) === "fail";
  if (overridden.length === 0 || !overridden.every(isUsable)) return null;
  const stops = upheld.filter(isUsable);
  const exceptions = exceptionsFor(guard, overridden);
  let [fields, left]: [Narrowing, readonly string[]] = [{}, overridden];
  for (let made = 0; made < MOST_EXCEPTIONS && left.length > 0; made++) {
    const before = { fields, left };
    for (const exception of exceptions) {
      const tried = { ...before.fields, ...exception({ ...guard, ...before.fields }) };
      const check = { ...guard, ...tried };
      if (!Narrowing.safeParse(tried).success || assertionFault(check)) continue;
      const still = before.left.filter((text) => resultOn(check, text) !== "pass");
      if (still.length < left.length && stops.every((text) => resultOn(check, text) === "fail"))
        [fields, left] = [tried, still];
    }
  }
  if (left.length > 0) return null;
  return { fields, demand: redact(describeAssertion({ ...guard, ...fields })), passes: [...overridden], stops };
}

/** The smallest first, since the earlier of two that pass as much is taken. None leaves the guard nothing to stop. */
function exceptionsFor({ type, value, files }: Assertion, overridden: readonly string[]): Exception[] {
  const adding = (field: keyof Narrowing, added: string[]): Exception[] =>
    [...new Set(added)].map((text) => (check) => ({ [field]: [...listIn(check[field]), text] }));
  const dropping = listIn(value).map(
    (text): Exception =>
      (check) => {
        const rest = listIn(check.value).filter((each) => each !== text);
        return { value: rest.some((each) => !each.startsWith("!")) ? rest : [] };
      },
  );
  const named = listIn(type === "not-writes" ? files : value);
  const excluding = (globs: string[]): string[] =>
    globs.filter((glob) => !named.some((each) => each.toLowerCase() === glob.toLowerCase())).map((glob) => `!${glob}`);
  if (type === "not-runs") return [...adding("without", sharedArguments(overridden, named)), ...dropping];
  if (type === "not-calls") return [...adding("value", excluding(overridden.map(toolIn))), ...dropping];
  if (type === "not-writes") return adding("files", excluding(pathsAndFolders(overridden, named)));
  return type === "not-edits" ? [...adding("value", excluding(pathsAndFolders(overridden, named))), ...dropping] : [];
}

/** For each argument, all that the commands with it have in common: "install --global" lets less by than either word. */
function sharedArguments(commands: readonly string[], guarded: readonly string[]): string[] {
  const required = guarded.flatMap((command) => wordsOf(command) ?? []);
  const lists = commands.map((command) =>
    (wordsOf(command)?.slice(1) ?? []).filter((word) => /^[\w@./:=-]+$/.test(word) && !required.includes(word)),
  );
  return lists.flatMap((own) =>
    own.map((word) =>
      own.filter((each) => lists.every((list) => !list.includes(word) || list.includes(each))).join(" "),
    ),
  );
}

/** The paths, and then the folders above them from the deepest, short of those that hold what a glob names. */
function pathsAndFolders(given: readonly string[], globs: readonly string[]): string[] {
  const paths = given.filter((path) => /^[\w@./ -]+$/.test(path));
  const folders = paths
    .flatMap((path) => [...path.matchAll(/(?<=.)\//g)].map(({ index }) => path.slice(0, index + 1)))
    .filter((folder) => !globs.some((glob) => `${glob}/`.startsWith(folder)))
    .sort((a, b) => b.length - a.length);
  return [...paths, ...folders.map((folder) => `${folder}**`)];
}

/** Evidence shows neither the branch, nor what came earlier, nor the text of an edit. No exception turns on those. */
function resultOn({ id, type, value, files, without, matching, message, withoutMessage }: Assertion, text: string) {
  const named = { id, check: null, fix: null };
  const check: Assertion =
    type === "not-writes"
      ? { ...named, type: "not-edits", value: files ?? "**" }
      : { ...named, type, value, without, matching, message, withoutMessage };
  const call: ToolCall = { type: "tool", text, at: null, name: toolIn(text), outcome: "ok", result: "" };
  if (check.type === "not-runs") call.command = text;
  if (check.type === "not-edits") call.edits = [{ path: text, added: "" }];
  return scoreTrace([check], { client: null, session: null, steps: [call] })[0]?.result;
}

function toolIn(text: string): string {
  return text.split(/:?\s/)[0] ?? "";
}

function listIn(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}
