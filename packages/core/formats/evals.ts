import { z } from "zod";
import { contentId, describeProblems, InputError, type Message, type Problem, type Tool } from "#core/base";
import { type Assertion, refusalOfType } from "#core/checks";
import { claimId, toAssertion, WrittenAssertion, withoutNotes } from "./checklist.js";
import { readJsonFile } from "./data-file.js";
import { asText } from "./promptfoo-templates.js";

const CHECK_LISTS = ["expectations", "assertions"] as const;

const optionalText = z.string().optional().catch(undefined);
const CaseAssertion = z.preprocess(
  (item) => (typeof item === "string" ? { text: item } : withoutNotes(item)),
  z
    .object(
      {
        id: z.union([z.string(), z.number()], '"id" must be a number or text.').nullish(),
        ...WrittenAssertion.shape,
        text: optionalText,
        description: optionalText,
        name: optionalText,
      },
      'each expectation must be text, or an object with a "text" or a "type".',
    )
    .transform(({ text, description, name, ...written }) => ({
      ...written,
      check: (written.check ?? text ?? description ?? name)?.trim(),
    })),
);
const checkList = (name: string) =>
  z.preprocess(
    (list) => (typeof list === "string" ? [list] : (list ?? [])),
    z.array(CaseAssertion, `"${name}" must be a list.`),
  );

const needsPrompt = 'each case needs a "prompt" with some text.';
const needsFiles = 'each of "files" must be a path, or have a "path" and its "content" as text.';
const CaseFile = z.union(
  [
    z.string().transform((path) => ({ path, content: null })),
    z.object({ path: z.string(), content: z.string().nullish() }),
    z
      .object({ name: z.string(), content: z.string().nullish() })
      .transform(({ name, content }) => ({ path: name, content })),
  ],
  needsFiles,
);
const WrittenCase = z.object(
  {
    id: z.union([z.string(), z.number()], '"id" must be a number or text.').nullish(),
    prompt: z.string(needsPrompt).regex(/\S/, needsPrompt),
    files: z.preprocess(listOfFiles, z.array(CaseFile, needsFiles)),
    vars: z
      .record(z.string(), z.unknown().transform(asText), '"vars" must be an object of names and values.')
      .nullish(),
    expectations: checkList("expectations"),
    assertions: checkList("assertions"),
  },
  needsPrompt,
);
const Evals = z.object(
  { evals: z.array(z.unknown(), 'this file needs an "evals" list.') },
  'this file must be an object with an "evals" list.',
);

/** There may be one file in place of a list, or an object of paths and their contents. */
function listOfFiles(files: unknown): unknown {
  if (typeof files !== "object" || files === null || Array.isArray(files) || "path" in files)
    return [files ?? []].flat();
  return Object.entries(files).map(([path, content]) => ({ path, content }));
}

/** What an application's trace shows around the user's message that it answered. */
export interface Recording {
  trace: string;
  /** The rest of the system prompt, on each side of the skill. */
  before: string;
  after: string;
  hasFrontMatter: boolean;
  earlier: readonly Message[];
  /** Those of the answered turn. */
  calls: readonly Extract<Message, { role: "tool" }>[];
  tools: readonly Tool[];
}

export interface Case {
  id: string | number;
  prompt: string;
  /** The files that come with the prompt, as they are written. */
  files?: string[];
  /** Those whose text is in the case itself. */
  contents?: { path: string; content: string }[];
  /** The values of the skill's `{{variables}}`. */
  vars?: Record<string, string> | undefined;
  /** Only for a trace, which is never written to a file. */
  recording?: Recording;
  /** The ids of the checklist's assertions that other cases can show, and this one can't. */
  unshown?: string[];
  /** Those that hold for this case alone, beside the checklist's. */
  assertions: Assertion[];
}

/** A case is known by its prompt, files and vars, so renumbering moves nothing. */
export function caseKey({
  prompt,
  files = [],
  contents = [],
  vars = {},
}: Pick<Case, "prompt" | "files" | "contents" | "vars">): string {
  const values = Object.keys(vars)
    .sort()
    .map((name) => [name, vars[name]]);
  return contentId("k", prompt.trim(), ...files, ...contents, ...values);
}

/** A repeat counts once, with the assertions of both. */
export function casesByKey(cases: readonly Case[]): Map<string, Case> {
  const byKey = new Map<string, Case>();
  for (const each of cases) {
    const key = caseKey(each);
    byKey.set(key, { ...each, assertions: [...(byKey.get(key)?.assertions ?? []), ...each.assertions] });
  }
  return byKey;
}

export interface EvalsFile {
  cases: Case[];
  /** Where each of them is in the file's list. */
  places: number[];
  /** Why each other case was left out. These are among the warnings too. */
  leftOut: Problem[];
  warnings: Problem[];
}

/** A case that can't be read is left out whole. Throws InputError if that leaves none. */
export function readEvals(text: string, path: string): EvalsFile {
  const { value, problemAt } = readJsonFile(text, path, Evals);
  const [cases, places, faults, warnings]: [Case[], number[], Problem[], Problem[]] = [[], [], [], []];
  const [ids, prompts] = [new Set<string>(), new Set<string>()];
  for (const [index, each] of value.evals.entries()) {
    const at = (where: readonly PropertyKey[], message: string): Problem =>
      problemAt(["evals", index, ...where], message);
    const { data: written, error } = WrittenCase.safeParse(each);
    if (!written) {
      faults.push(...error.issues.map((issue) => at(issue.path, issue.message)));
      continue;
    }
    const id = written.id ?? index + 1;
    const read = assertionsOf(written, id, ids, at);
    faults.push(...read.faults);
    if (read.faults.length > 0) continue;
    const found: Case = {
      id,
      prompt: written.prompt,
      ...filesOf(written),
      ...withVars(written.vars),
      assertions: read.assertions,
    };
    if (prompts.has(caseKey(found)))
      warnings.push(at([], `case ${id} repeats an earlier prompt, so the two count as one.`));
    prompts.add(caseKey(found));
    warnings.push(...read.warnings);
    cases.push(found);
    places.push(index);
  }
  if (cases.length === 0 && faults.length > 0) throw new InputError(describeProblems(path, faults));
  const leftOut = faults.map(({ line, message }) => ({ line, message: `${message} This case was left out.` }));
  return { cases, places, leftOut, warnings: [...leftOut, ...warnings] };
}

/** A case with no values has no `vars`. */
export function withVars(vars: Case["vars"] | null): Pick<Case, "vars"> {
  return vars && Object.keys(vars).length > 0 ? { vars } : {};
}

function filesOf(written: z.infer<typeof WrittenCase>): Pick<Case, "files" | "contents"> {
  const files = written.files.map((file) => ({ ...file, path: file.path.trim() })).filter(({ path }) => path !== "");
  const contents = files.flatMap(({ path, content }) => (typeof content === "string" ? [{ path, content }] : []));
  const paths = files.flatMap(({ path, content }) => (typeof content === "string" ? [] : path));
  return { ...(paths.length > 0 && { files: paths }), ...(contents.length > 0 && { contents }) };
}

function assertionsOf(
  written: z.infer<typeof WrittenCase>,
  id: Case["id"],
  ids: Set<string>,
  problemAt: (where: readonly PropertyKey[], message: string) => Problem,
): { assertions: Assertion[]; faults: Problem[]; warnings: Problem[] } {
  const [faults, warnings]: [Problem[], Problem[]] = [[], []];
  const items = CHECK_LISTS.flatMap((list) => written[list].map((item, place) => ({ item, where: [list, place] })));
  const assertions = items.flatMap(({ item, where }, place): Assertion[] => {
    // With its case in its id, an assertion can't be taken for another case's or the checklist's.
    const name = claimId(`case-${id}-${item.id ?? place + 1}`, ids);
    const at = (message: string, ...field: string[]): Problem =>
      problemAt([...where, ...field], `assertion "${name}" ${message}`);
    const { assertion, fault } = toAssertion(name, item);
    if (fault === null) return [assertion];
    if (!isPlainQuestion(item)) {
      faults.push(at(fault.message, fault.field));
      return [];
    }
    warnings.push(
      at(
        item.check ? `has type "${item.type}" but no "value", so a judge answers it.` : "is blank, so it was left out.",
      ),
    );
    return item.check ? [{ ...assertion, type: null }] : [];
  });
  return { assertions, faults, warnings };
}

/** skill-creator's files often give an expectation a type of their own, such as "quality", which is only a label. */
function isPlainQuestion({ type, value, check, transform, contextTransform }: WrittenAssertion): boolean {
  if ((value ?? transform ?? contextTransform ?? null) !== null) return false;
  return type ? Boolean(check) && refusalOfType(type) === undefined : check === "";
}
