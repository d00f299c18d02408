import { z } from "zod";
import { sum } from "#core/base";
import { textOf } from "#core/checks";
import type { Case } from "#core/formats";
import { checksOn, isJudged } from "#core/judging";
import { estimateTokens } from "#core/text";
import type { Bench } from "./bench.js";

/** A guess, as a reply's length can't be known beforehand. */
const REPLY_TOKENS = 300;
const JUDGE_BRIEF_TOKENS = 250;

export const Cost = z.object({
  earlyCalls: z.int().describe("If one sample of each case settles it."),
  calls: z.int().describe("With every sample. Calibration, retries and the editor's turn come on top."),
  tokens: z.int().describe("An estimate for those calls."),
});
export type Cost = z.infer<typeof Cost>;

/** Of testing an edit on these cases, less the replies and judgments that are stored. It calls no model. */
export async function costOf(bench: Bench, cases: readonly Case[], edited: string): Promise<Cost> {
  const pairs = cases.flatMap((each) => [bench.file.text, edited].map((version) => ({ each, version })));
  const missing = (samples: number): Promise<Omit<Cost, "earlyCalls">[]> =>
    Promise.all(pairs.map(({ each, version }) => stillToPay(bench, each, version, samples)));
  const [early, all] = [await missing(1), await missing(bench.sandbox.samples)];
  return {
    earlyCalls: sum(early.map(({ calls }) => calls)),
    calls: sum(all.map(({ calls }) => calls)),
    tokens: sum(all.map(({ tokens }) => tokens)),
  };
}

async function stillToPay(
  { sandbox, panel, checklist }: Bench,
  each: Case,
  version: string,
  samples: number,
): Promise<Omit<Cost, "earlyCalls">> {
  const { prompt: task } = each;
  const checks = panel.hasJudge ? checksOn(checklist, each).filter(isJudged) : [];
  const stored = (await sandbox.repliesTo(version, each, samples)).map(textOf);
  const judged = await Promise.all(
    stored.flatMap((output) => checks.map(({ check }) => panel.recall({ check: check ?? "", task, output }))),
  );
  const [replies, judgments] = [samples - stored.length, samples * checks.length - judged.filter(Boolean).length];
  const exchange = estimateTokens(sandbox.materials.userMessage(each)) + REPLY_TOKENS;
  return {
    calls: replies + judgments,
    tokens:
      replies * (estimateTokens(sandbox.materials.systemMessage(version)) + exchange) +
      judgments * (JUDGE_BRIEF_TOKENS + exchange),
  };
}
