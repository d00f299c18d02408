import { z } from "zod";
import type { ChangedFile } from "#core/base";
import type { Trace } from "#core/traces";
import { type Assertion, type AssertionResult, isAction, scoreReply, scoreTrace } from "./assertions.js";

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

/** A run in the sandbox shows its reply and, if the model has tools, the files that it changed. It shows no commands. */
export function showsInSandbox(assertion: Assertion, hasTools: boolean): boolean {
  const isOfFiles = ({ type, branch }: Pick<Assertion, "type" | "branch">): boolean =>
    /^(?:not-)?(?:edits|writes)$/.test(type ?? "") && !branch;
  return !isAction(assertion) || (hasTools && isOfFiles(assertion) && isOfFiles(assertion.when ?? assertion));
}

function editsOf({ files }: Work): Trace {
  const edits = files.map(({ path, text }) => ({ path, added: text }));
  const step = { type: "tool", name: "edit", text: "edit", at: null, outcome: "ok", result: "", edits } as const;
  return { client: null, session: null, steps: [step] };
}

/** The reply and the files are scored as one text. A check of one text's shape may be met, or broken, by any of them. */
export function scoreWork(assertions: readonly Assertion[], work: Work): AssertionResult[] {
  const parts = work.files.length === 0 ? [] : [work.reply, ...work.files.map(({ text }) => text)];
  const ofParts = parts.map((part) => scoreReply(assertions, part));
  return scoreReply(assertions, textOf(work)).flatMap((whole, index) => {
    const assertion = assertions[index];
    if (assertion && isAction(assertion))
      return showsInSandbox(assertion, true)
        ? scoreTrace([assertion], editsOf(work))
        : { id: assertion.id, result: "error", reason: "the sandbox doesn't show commands, calls or branches" };
    const shape = OF_ONE_TEXT.exec(assertion?.type ?? "");
    const decisive = shape && (shape[1] ? "fail" : "pass");
    return ofParts.map((results) => results[index]).find((each) => each?.result === decisive) ?? whole;
  });
}
