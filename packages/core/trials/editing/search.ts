import { sum, UnscorableError } from "#core/base";
import { type Assertion, addResults, describeAssertion, ruleFor, type Tally, tallyOf } from "#core/checks";
import type { Case } from "#core/formats";
import { inTime } from "#core/llm";
import { addedLines, addRules } from "#core/memory";
import type { SearchStep } from "#core/records";
import { oneLine, plural } from "#core/text";
import type { TestSetup } from "#core/trials/sandbox";
import type { Brief } from "./brief.js";
import { askToImprove, type Edit, MAX_EDITED_LINES } from "./editor.js";
import { type Evidence, type Failure, mostVaried, whyFailed } from "./failures.js";

const MAX_EDITS = 8;
/** After this many misses the editor has one more try. */
const LAST_TRY = 2;
/** An edit meets this many failing cases first, and costs no more if it mends none. */
const FIRST_TRY = 3;
/** One case that is won, lost or failing may be noise. */
export const BEYOND_NOISE = 2;

/** A version of the skill, on one sample of some training cases. */
export interface Rated {
  text: string;
  /** From 0 to 100. */
  score: number;
  /** From 0 to 1. A case with no usable reply scores nothing. */
  scores: Map<Case, number>;
  tallies: Tally[];
  /** The most telling first. */
  failures: (Failure & { each: Case })[];
}

interface SearchOptions {
  training: readonly Case[];
  evidence: Evidence;
  /** The skill without the rules, if the search starts with them in. */
  withoutRules: Rated | undefined;
  /** When the fixes in the checklist are tried, if at all. */
  fixes: "first" | "after a miss" | "never";
  /** The training cases that an edit must win, less those that it loses, to join one that has been kept. */
  laterWins: number;
  alreadyTried: Brief["alreadyTried"];
  /** Why a text that was reached from `start` isn't worth a sandbox, as words that follow "The editor's edit". */
  objectTo(start: string, text: string): string | null;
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
  let [root, misses, isFixesTurn] = [start, 0, options.fixes === "first"];

  while (seen.size < MAX_EDITS && misses <= LAST_TRY) {
    const { best } = found;
    const needed = found.steps.length > 0 ? options.laterWins : Math.min(BEYOND_NOISE, best.failures.length);
    if (best.failures.length < Math.max(1, needed)) break;
    // A rule's wording can keep the agent from following any other line, so the last try does without it.
    const bare = root === start && isStuck(setup, best) ? options.withoutRules : undefined;
    const afresh = misses === LAST_TRY ? bare : undefined;
    const from = afresh ?? best;
    const inTheWay = afresh ? [{ lines: addedLines(afresh.text, best.text), outcome: IN_THE_WAY }] : [];
    const ofFixes = isFixesTurn ? editsByFixes(setup, from).find(({ text }) => !seen.has(text)) : undefined;
    const edit =
      ofFixes ??
      (await askToImprove(setup.editor, {
        ...options.evidence,
        skill: from.text,
        failures: from.failures,
        passingChecks: passingIn(setup, from),
        alreadyTried: [...alreadyTried, ...inTheWay],
      }));
    if ("fault" in edit) return { ...found, miss: found.miss || `The editor gave no usable edit: ${edit.fault}.` };
    if (seen.has(edit.text)) {
      // The editor has run out of ideas for this text.
      if (bare === afresh) break;
      misses = LAST_TRY;
      continue;
    }
    seen.add(edit.text);

    const isIdle = oneLine(edit.text) === oneLine(from.text);
    const objection = isIdle ? "changes nothing" : options.objectTo((afresh ?? root).text, edit.text);
    const outcome = objection ?? (await tryEdit(setup, best, edit.text, options.training, needed));
    if (typeof outcome === "string") {
      alreadyTried.push({ lines: addedLines(from.text, edit.text), outcome: `It ${outcome}.` });
      if (ofFixes) continue;
      found.miss = `The editor's edit ${outcome}.`;
      // An edit that was refused for its wording has not been shown to be a wrong idea, and has cost no sandbox call.
      if (isIdle || objection === null) misses++;
      isFixesTurn = options.fixes !== "never";
    } else {
      const step = { diagnosis: edit.diagnosis, failing: failingIn(from), before: from.score, after: outcome.score };
      found.steps = afresh ? [step] : [...found.steps, step];
      found.best = outcome;
      root = afresh ?? root;
    }
  }
  return { ...found, miss: found.miss || "No edit mended the failures." };
}

const IN_THE_WAY =
  "These helped, but no line that was added to them was followed. Ask for what they ask and for the rest, in other words.";

/** Whether an assertion of the checklist fails on half of the cases or more. */
function isStuck({ checklist }: TestSetup, { tallies }: Rated): boolean {
  return checklist.map(({ id }) => tallyOf(tallies, id)).some(({ passed, total }) => total > 0 && passed * 2 <= total);
}

/**
 * The behaviours that the checklist's author wrote for the failing assertions: all together, then each alone. It costs
 * no editor call. An assertion's value is never tried, as a reply can have those words and be no better.
 */
function editsByFixes({ checklist }: TestSetup, best: Rated): Edit[] {
  const wanted = failingIn(best)
    .filter(({ passed, total }) => total - passed >= BEYOND_NOISE)
    .flatMap(({ id }) => checklist.find((each) => each.id === id) ?? [])
    .filter((each) => statesBehaviour(each) && !best.text.includes(ruleFor(each)));
  return [wanted.slice(0, MAX_EDITED_LINES), ...wanted.map((each) => [each])]
    .filter(({ length }) => length > 0)
    .map((assertions) => ({
      diagnosis: `The skill never asks for what is checked by ${assertions.map(({ id }) => id).join(" and ")}.`,
      text: addRules(best.text, assertions.map(ruleFor)),
    }));
}

/** The `figures-` types have no value: each is a behaviour in itself. */
function statesBehaviour({ fix, type }: Assertion): boolean {
  return fix !== null || (type?.startsWith("figures-") ?? false);
}

/** The edit's rating if it is worth keeping, or else why not. It pays for more cases only while the edit could be kept. */
async function tryEdit(
  setup: TestSetup,
  best: Rated,
  text: string,
  training: readonly Case[],
  needed: number,
): Promise<Rated | string> {
  const failing = best.failures.map(({ each }) => each);
  try {
    const first = changes(best, await rate(setup, text, failing.slice(0, FIRST_TRY)));
    if (first.wins === 0) return "mended none of the failures";
    const { wins } = changes(best, await rate(setup, text, failing));
    if (wins < needed) return `did better on only ${wins} of ${plural(failing.length, "failing case")}`;
    const rated = await rate(setup, text, training);
    const { losses } = changes(best, rated);
    const isEnough = wins - losses >= needed;
    return (
      shortfall(best, rated) ?? (isEnough ? rated : `did better on ${plural(wins, "case")} and worse on ${losses}`)
    );
  } catch (error) {
    if (error instanceof UnscorableError) return "gave replies that can't be scored";
    throw error;
  }
}

/** Why one version is no step up from another. */
export function shortfall(best: Rated, next: Rated): string | undefined {
  const lost = best.tallies.filter(({ id, passed }) => passed - tallyOf(next.tallies, id).passed >= BEYOND_NOISE);
  if (lost.length > 0) return `made ${lost.map(({ id }) => id).join(" and ")} worse`;
  return next.score > best.score ? undefined : "did not raise the score on the training cases";
}

/** On how many of its cases the second version scores higher, and lower. */
function changes(before: Rated, after: Rated): { wins: number; losses: number } {
  const gains = [...after.scores].map(([each, score]) => score - (before.scores.get(each) ?? 0));
  return { wins: gains.filter((gain) => gain > 0).length, losses: gains.filter((gain) => gain < 0).length };
}

/** The assertions that the second version passes more often: beyond noise, if it does so for any. */
export function mendedBy(before: Rated, after: Rated): string[] {
  const by = (least: number): string[] =>
    after.tallies.flatMap(({ id, passed }) => (passed - tallyOf(before.tallies, id).passed >= least ? id : []));
  return by(BEYOND_NOISE).length > 0 ? by(BEYOND_NOISE) : by(1);
}

export async function rate({ evaluator, sandbox }: TestSetup, text: string, cases: readonly Case[]): Promise<Rated> {
  inTime(await evaluator.run("searching", { versions: [text], cases, samples: 1 }));
  const agreements = await evaluator.agreements();
  const runs = await Promise.all(
    cases.map(async (each) => {
      const [{ reply = "", steps = [], results = [] } = {}] = await evaluator.scores(text, each, 1, agreements);
      // What is only advisory is no failure to mend.
      const counted = results.filter(({ advisory }) => !advisory);
      const ids = counted.flatMap(({ id, names, result }) => (result === "fail" ? (names[0] ?? id) : []));
      const score = counted.filter(({ result }) => result === "pass").length / (counted.length || 1);
      const prompt = sandbox.materials.taskOf(each, sandbox.materials.userMessage(each));
      return { each, prompt, steps, reply, failed: whyFailed(counted), ids, score, counted };
    }),
  );
  return {
    text,
    score: Math.round((100 * sum(runs.map(({ score }) => score))) / (cases.length || 1)),
    scores: new Map(runs.map(({ each, score }) => [each, score])),
    tallies: addResults(
      [],
      runs.flatMap(({ counted }) => counted),
    ),
    failures: mostVaried(runs.filter(({ failed }) => failed.length > 0).sort((a, b) => a.score - b.score)),
  };
}

function failingIn({ tallies }: Rated): Tally[] {
  return tallies.filter(({ passed, total }) => passed < total);
}

function passingIn({ checklist }: TestSetup, { tallies }: Rated): string[] {
  return checklist
    .filter((each) => tallies.some(({ id, passed, total }) => id === each.id && passed === total))
    .map((each) => [each.check, each.type && `It ${describeAssertion(each)}.`].filter(Boolean).join(" "));
}
