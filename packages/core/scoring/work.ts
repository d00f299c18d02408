import { z } from "zod";
import { type Assertion, type AssertionResult, scoreOutput } from "../checks/assertions.js";
import type { ChangedFile } from "../ports.js";

export const ChangedFiles: z.ZodType<ChangedFile[]> = z.array(
  z.object({ path: z.string(), change: z.enum(["created", "changed", "deleted"]), text: z.string() }),
);

/** What an agent gave for one case. Only one with tools changes files. */
export interface Work {
  reply: string;
  files: readonly ChangedFile[];
}

/** These ask how a text opens or ends, or what it is as a whole, which joining texts would spoil. */
const OF_ONE_TEXT = /^(not-)?(?:equals|starts-with|regex|is-json|levenshtein)$/;

export function textOf({ reply, files }: Work): string {
  return [reply, ...files.map(({ path, change, text }) => `\n\n[${change} ${path}]\n${text}`)].join("");
}

/** The reply and the files are scored as one text. A check of one text's shape may be met, or broken, by any of them. */
export function scoreWork(assertions: readonly Assertion[], work: Work): AssertionResult[] {
  const parts = work.files.length === 0 ? [] : [work.reply, ...work.files.map(({ text }) => text)];
  const ofParts = parts.map((part) => scoreOutput(assertions, part));
  return scoreOutput(assertions, textOf(work)).map((whole, index) => {
    const shape = OF_ONE_TEXT.exec(assertions[index]?.type ?? "");
    const decisive = shape && (shape[1] ? "fail" : "pass");
    return ofParts.map((results) => results[index]).find((each) => each?.result === decisive) ?? whole;
  });
}
