import { z } from "zod";
import { type Model, ModelReplyError, NO_MODEL } from "#core/base";
import type { Settings } from "#core/formats";
import { askModel, errorScope, ReplyCache } from "#core/llm";
import { pointers, Table } from "#core/store";
import type { Team } from "#core/teams";
import { Judgment, judge, lookIn, type Question } from "./judge.js";

export const NO_JUDGE = "it needs a judge: set DARWIN_JUDGE_MODEL or DARWIN_MODEL";

/** An error has the `errorScope` within which it is not asked about again. */
const StoredJudgment = Judgment.extend({ scope: z.string().nullable() });
const judgments = new Table("judgment", StoredJudgment);

/** The judge's requests to see parts of a trace, so that a judgment which is interrupted resumes. */
const looks = pointers("judge-look");

/** The judge model and its raters. It never pays for the same judgment twice. */
export class Panel {
  readonly model: Model;
  /** The default model is too small to judge, and must not be downloaded just to score. */
  readonly hasJudge: boolean;
  private readonly cache: ReplyCache<z.infer<typeof StoredJudgment>>;

  constructor(
    readonly team: Team,
    private readonly budget: string,
    readonly settings: Settings,
  ) {
    this.model = team.models.choose("judge", settings);
    this.hasJudge = this.model.name !== NO_MODEL && !this.model.standIn;
    this.cache = new ReplyCache(team, this.model, judgments, {
      isValid: ({ scope }) => scope === null || scope === this.errorScope,
    });
  }

  /** The first rater's judgment is the one that scores. The others only test it. */
  async rate(question: Question, rater = 0): Promise<Judgment> {
    if (!this.hasJudge) return { result: "error", reason: NO_JUDGE };
    if (question.output.trim() === "") return { result: "error", reason: "the output is empty" };
    const stored = await this.cache.getOrAsk([rater, question.check, question.task, question.output], async () => {
      const judgment = await judge(question, rater, (...call) => this.ask(...call)).catch(
        (error: unknown): Judgment => {
          if (!(error instanceof ModelReplyError)) throw error;
          return { result: "error", reason: `the judge failed: ${error.message}`, isOutage: !this.model.deterministic };
        },
      );
      return { ...judgment, scope: judgment.result === "error" ? this.errorScope : null };
    });
    return Judgment.parse(stored);
  }

  /** The first rater's cached judgment. Calls no model. */
  async recall({ check, task, output }: Question): Promise<Judgment | undefined> {
    return Judgment.optional().parse(await this.cache.get([0, check, task, output]));
  }

  private get errorScope(): string {
    return errorScope(this.model, this.settings, this.budget);
  }

  private ask(system: string, user: string, isChained: boolean): Promise<string> {
    const { team, budget, model, settings } = this;
    const ask = async (): Promise<string> =>
      (await askModel(team, budget, model, settings, { system, user, withoutTools: true })).reply;
    if (!isChained) return ask();
    return new ReplyCache(team, model, looks).getOrAsk([system, user], ask, (reply) => lookIn(reply) !== undefined);
  }
}
