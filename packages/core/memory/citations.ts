import { z } from "zod";
import type { Asker } from "#core/llm";
import { gist, remembering, shorten } from "#core/text";
import { type InstructionFile, instructionFiles, type Workspace } from "#core/workspace";
import { compare } from "./compare.js";
import { opposing } from "./conflicts.js";
import { type Instruction, instructionsIn } from "./instructions.js";
import { clausesOf, INVERTS, meaningOf } from "./meaning.js";

const QUOTED_LENGTH = 300;
const LABEL = /^([^:`]{1,40}):[*_]*\s+(.+)$/;

/** A line of the standing instructions that bears on a rule. */
export const Citation = z.object({
  path: z.string(),
  line: z.int(),
  text: z.string(),
  says: z.enum(["same", "opposite"]),
  isGeneral: z.boolean().describe("False where agents load the file only for some folders, files or tasks."),
  foundBy: z.enum(["wording", "model"]),
});
export type Citation = z.infer<typeof Citation>;

/** The lines that say a rule, or its opposite, going by their wording alone. */
export async function citationsFor(workspace: Workspace, text: string): Promise<Citation[]> {
  return citationsIn(await instructionFiles(workspace), text);
}

export function citationsIn(files: readonly InstructionFile[], rule: string): Citation[] {
  const [keys, opposes] = [keysOf(rule), opposing([rule])];
  return files.flatMap((file) =>
    readingsIn(file.text).flatMap(({ instruction, statements, known }) => {
      if (keys.some((key) => known.has(key))) return cite(file, instruction, "same");
      return statements.some(opposes) ? cite(file, instruction, "opposite") : [];
    }),
  );
}

/** Whether a text has an instruction in just these words, that nothing above it turns around. */
export function instructs(text: string, rule: string): boolean {
  return readingsIn(text).some(
    ({ instruction: { own, under } }) => gist(own) === gist(rule) && standingAlone(own, under)[0] === own,
  );
}

/** For each rule, the lines that a model finds to say it or its opposite, in any words. Throws if the model fails. */
export async function citationsByModel(
  asker: Asker,
  files: readonly InstructionFile[],
  rules: readonly string[],
): Promise<Citation[][]> {
  const lines = files.flatMap((file) =>
    instructionsIn(file.text).map((each) => ({ id: `${file.path}:${each.line}`, text: each.text, file, each })),
  );
  if (lines.length === 0) return [];
  return (await compare(asker, rules, lines)).map(({ sameAs, contradicts }) =>
    lines
      .filter(({ id }) => sameAs.includes(id) || contradicts.includes(id))
      .map(({ id, file, each }) => ({
        ...cite(file, each, sameAs.includes(id) ? "same" : "opposite"),
        foundBy: "model",
      })),
  );
}

/** The lines that have these texts now, for which a model found earlier that they say a rule or its opposite. */
export function citationsOf(
  files: readonly InstructionFile[],
  texts: readonly string[],
  says: Citation["says"],
): Citation[] {
  return files.flatMap((file) =>
    instructionsIn(file.text).flatMap((each) =>
      texts.includes(each.text) ? { ...cite(file, each, says), foundBy: "model" } : [],
    ),
  );
}

function cite({ path, isGeneral }: InstructionFile, { line, text }: Instruction, says: Citation["says"]): Citation {
  return { path, line, text: shorten(text, QUOTED_LENGTH), says, isGeneral, foundBy: "wording" };
}

/** As in "CLAUDE.md:729 already says this". */
export function describeCitation({ path, line, says, isGeneral }: Citation): string {
  const claim = says === "same" ? "already says this" : "says the opposite";
  return `${path}:${line} ${claim}${isGeneral ? "" : ", where that file applies"}`;
}

function keysOf(statement: string): string[] {
  return [gist(statement), meaningOf(clausesOf(statement)) ?? []].flat();
}

const readingsIn = remembering((text) =>
  instructionsIn(text).map((instruction) => {
    const statements = statementsOf(instruction);
    return { instruction, statements, known: new Set(statements.flatMap(keysOf)) };
  }),
);

/** What an instruction asks for, whole and sentence by sentence, each as it would be put with no heading over it. */
function statementsOf({ own, under }: Instruction): string[] {
  const parts = [...new Set([own, ...own.split(/(?<=[.!?][*_]{0,2})\s+(?=[\p{Lu}*`])/u)])];
  return parts.flatMap((part) => {
    const [, label, rest] = LABEL.exec(part) ?? [];
    const labelled = label && rest ? standingAlone(rest, [...under, label]) : [];
    return [...standingAlone(part.replace(/:$/, ""), under), ...labelled];
  });
}

/** The words as they read without their headings. Empty if a heading may negate them, and doesn't clearly do so. */
function standingAlone(words: string, under: readonly string[]): string[] {
  const inverting = under.findLast((each) => INVERTS.test(each));
  if (inverting === undefined || clausesOf(words)[0]?.forbids) return [words];
  const last = clausesOf(`${inverting} it`).at(-1);
  return last?.forbids && last.terms.length === 1 ? [`Never ${words}`] : [];
}
