import { sum, UnscorableError } from "#core/base";
import { addResults, ruleFor, type Tally, tallyOf } from "#core/checks";
import type { Case } from "#core/formats";
import { inTime } from "#core/llm";
import { addedLines, addRules } from "#core/memory";
import type { Correction, SearchStep } from "#core/records";
import { oneLine } from "#core/text";
import type { TestSetup } from "#core/trials/sandbox";
import { askToImprove, type Brief, type Edit, type Failure, MAX_EDITED_LINES } from "./editor.js";

const MAX_EDITS = 8;
const MAX_MISSES = 3;
/** An edit meets this many failing cases first, and costs no more if it mends none. */
const FIRST_TRY = 3;
/** One lost or failing case may be noise. */
const LOST_CASES = 2;
const IN_WORDS = /contains(?!-json)|starts-with|word-count|figures-/;

/** A version of the skill, on one sample of some training cases. */
export interface Rated {
  text: string;
  /** From 0 to 100. A case with no usable reply scores nothing. */
  score: number;
  tallies: Tally[];
  /** The worst first. */
  failures: (Failure & { each: Case; score: number })[];
}

interface SearchOptions {
  training: readonly Case[];
  corrections: readonly Correction[];
  /** When the checks' own words are tried, if at all. */
  checks: "first" | "after a miss" | "never";
  alreadyTried: Brief["alreadyTried"];
  /** Why a text isn't worth a sandbox, as words that follow "The editor's edit". */
  objectTo(text: string): string | null;
}

export interface Found {
  best: Rated;
  /** The edits that were kept. With none, `miss` says why. */
  steps: SearchStep[];
  miss: string;
}

/** Hill-climbs from `start` by small edits, each written from the failures of the best version so far. It sees no held-out case. */
export async function search(setup: TestSetup, start: Rated, options: SearchOptions): Promise<Found> {
  const found: Found = { best: start, steps: [], miss: "" };
  const [alreadyTried, seen] = [[...options.alreadyTried], new Set<string>()];
  let isChecksTurn = options.checks === "first";
  let misses = 0;

  while (seen.size < MAX_EDITS && misses < MAX_MISSES) {
    const { best } = found;
    if (best.failures.length < (found.steps.length > 0 ? LOST_CASES : 1)) break;
    const brief = { skill: best.text, corrections: options.corrections, failures: best.failures, alreadyTried };
    const ofChecks: Edit | undefined = isChecksTurn
      ? editsByChecks(setup, best).find(({ text }) => !seen.has(text))
      : undefined;
    const edit = ofChecks ?? (await askToImprove(setup.editor, brief));
    if ("fault" in edit) return { ...found, miss: found.miss || `The editor gave no usable edit: ${edit.fault}.` };
    if (seen.has(edit.text)) break;
    seen.add(edit.text);

    const objection = oneLine(edit.text) === oneLine(best.text) ? "changes nothing" : options.objectTo(edit.text);
    const outcome = objection ?? (await tryEdit(setup, best, edit.text, options.training));
    if (typeof outcome === "string") {
      alreadyTried.push({ lines: addedLines(best.text, edit.text), outcome: `It ${outcome}.` });
      if (ofChecks) continue;
      found.miss = `The editor's edit ${outcome}.`;
      misses++;
      isChecksTurn = options.checks !== "never";
    } else {
      found.steps.push({
        diagnosis: edit.diagnosis,
        failing: failingIn(best),
        before: best.score,
        after: outcome.score,
      });
      found.best = outcome;
    }
  }
  return { ...found, miss: found.miss || "No edit mended the failures." };
}

/** What the failing assertions demand, in their own words: all together, then each alone. It costs no editor call. */
function editsByChecks({ checklist }: TestSetup, best: Rated): Edit[] {
  // A pattern or a schema is no sentence to put in a skill.
  const wanted = failingIn(best)
    .filter(({ passed, total }) => total - passed >= LOST_CASES)
    .flatMap(({ id }) => checklist.find((each) => each.id === id) ?? [])
    .filter((each) => (each.fix !== null || IN_WORDS.test(each.type ?? "")) && !best.text.includes(ruleFor(each)));
  return [wanted.slice(0, MAX_EDITED_LINES), ...wanted.map((each) => [each])]
    .filter(({ length }) => length > 0)
    .map((assertions) => ({
      diagnosis: `The skill never asks for what is checked by ${assertions.map(({ id }) => id).join(" and ")}.`,
      text: addRules(best.text, assertions.map(ruleFor)),
    }));
}

/** The edit's rating if it is worth keeping, or else why not. */
async function tryEdit(
  setup: TestSetup,
  best: Rated,
  text: string,
  training: readonly Case[],
): Promise<Rated | string> {
  const failing = best.failures.slice(0, FIRST_TRY).map(({ each }) => each);
  try {
    const [before, after] = [await rate(setup, best.text, failing), await rate(setup, text, failing)];
    if (after.score <= before.score) return "mended none of the failures";
    const rated = await rate(setup, text, training);
    return shortfall(best, rated) ?? rated;
  } catch (error) {
    if (error instanceof UnscorableError) return "gave replies that can't be scored";
    throw error;
  }
}

/** Why one version is no step up from another. At equal score the shorter is. */
export function shortfall(best: Rated, next: Rated): string | undefined {
  const lost = best.tallies.filter(({ id, passed }) => passed - tallyOf(next.tallies, id).passed >= LOST_CASES);
  if (lost.length > 0) return `made ${lost.map(({ id }) => id).join(" and ")} worse`;
  const isBetter = next.score > best.score || (next.score === best.score && next.text.length < best.text.length);
  return isBetter ? undefined : "did not raise the score on the training cases";
}

/** On how many cases the second version scores higher. */
export function winsOver(start: Rated, next: Rated): number {
  const scoreOn = (each: Case): number => next.failures.find((failure) => failure.each === each)?.score ?? 1;
  return start.failures.filter(({ each, score }) => scoreOn(each) > score).length;
}

export async function rate({ evaluator }: TestSetup, text: string, cases: readonly Case[]): Promise<Rated> {
  inTime(await evaluator.run("searching", { versions: [text], cases, samples: 1 }));
  const agreements = await evaluator.agreements();
  const scoredReplies = await Promise.all(
    cases.map(async (each) => {
      const [{ reply = "", results = [] } = {}] = await evaluator.scores(text, each, 1, agreements);
      // What is only advisory is no failure to mend.
      const counted = results.filter(({ advisory }) => !advisory);
      const failed = counted.flatMap(({ id, check, result, reason }) =>
        result === "fail" ? `${check ?? id} No: ${reason}` : [],
      );
      const score = counted.filter(({ result }) => result === "pass").length / (counted.length || 1);
      return { each, prompt: each.prompt, reply, failed, score, counted };
    }),
  );
  return {
    text,
    score: Math.round((100 * sum(scoredReplies.map(({ score }) => score))) / (cases.length || 1)),
    tallies: addResults(
      [],
      scoredReplies.flatMap(({ counted }) => counted),
    ),
    failures: scoredReplies.filter(({ failed }) => failed.length > 0).sort((a, b) => a.score - b.score),
  };
}

function failingIn({ tallies }: Rated): Tally[] {
  return tallies.filter(({ passed, total }) => passed < total);
}
