import { z } from "zod";
import { type Model, ModelReplyError, NO_MODEL, sha256 } from "#core/base";
import type { Settings } from "#core/formats";
import { askModel, errorScope } from "#core/llm";
import { pointers, Table } from "#core/store";
import { storePaidFor, type Team } from "#core/teams";
import { isLook, Judgment, judge, type Question } from "./judge.js";

export const NO_JUDGE = "it needs a judge: set DARWIN_JUDGE_MODEL or DARWIN_MODEL";

const judgments = new Table("judgment", Judgment.extend({ scope: z.string().nullable() }));

/** An agent judge's looks, so that one which is cut short takes up where it was. */
const looks = pointers("judge-look");

/** The judge model and its raters. It never pays for the same judgment twice. */
export class Panel {
  readonly model: Model;
  /** The default model is too small to judge, and must not be downloaded just to score. */
  readonly hasJudge: boolean;

  constructor(
    readonly team: Team,
    private readonly budget: string,
    readonly settings: Settings,
  ) {
    this.model = team.models.choose("judge", settings);
    this.hasJudge = this.model.name !== NO_MODEL && !this.model.standIn;
  }

  /** The first rater's judgment is the one that scores. The others only test it. */
  async rate(question: Question, rater = 0): Promise<Judgment> {
    if (!this.hasJudge) return { result: "error", reason: NO_JUDGE };
    if (question.output.trim() === "") return { result: "error", reason: "the output is empty" };
    const known = await this.recall(question, rater);
    if (known) return known;
    const { team, budget, model, settings } = this;
    const judgment = await judge(question, rater, (...call) => this.ask(...call)).catch((error: unknown): Judgment => {
      if (!(error instanceof ModelReplyError)) throw error;
      return { result: "error", reason: `the judge failed: ${error.message}`, isOutage: !model.deterministic };
    });
    const scope = judgment.result === "error" ? errorScope(model, settings, budget) : null;
    await storePaidFor(team, judgments.overwrite(this.key(question, rater), { ...judgment, scope }));
    return judgment;
  }

  /** Calls no model. */
  async recall(question: Question, rater = 0): Promise<Judgment | undefined> {
    const stored = (await judgments.get(this.team.records, this.key(question, rater)))?.value;
    const holds =
      stored && (stored.scope === null || stored.scope === errorScope(this.model, this.settings, this.budget));
    return holds ? Judgment.parse(stored) : undefined;
  }

  private async ask(system: string, user: string, isChained: boolean): Promise<string> {
    const { team, budget, model, settings } = this;
    const key = sha256(JSON.stringify([model.endpoint, model.name, system, user]));
    const known = isChained ? await looks.get(team.records, key) : undefined;
    if (known) return known.value;
    const { reply } = await askModel(team, budget, model, settings, { system, user, withoutTools: true });
    if (isChained && isLook(reply)) await storePaidFor(team, looks.overwrite(key, reply));
    return reply;
  }

  private key({ check, task, output }: Question, rater: number): string {
    return sha256(JSON.stringify([this.model.endpoint, this.model.name, rater, check, task, output]));
  }
}
