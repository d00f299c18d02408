import { z } from "zod";
import {
  DarwinError,
  IncompleteReplyError,
  type Model,
  ModelReplyError,
  type ModelRequest,
  NO_MODEL,
} from "#core/base";
import type { Settings } from "#core/formats";
import { Table } from "#core/store";
import type { Team } from "#core/teams";
import { redact, shorten, withoutPrivate } from "#core/text";
import type { Workspace } from "#core/workspace";
import { type Budget, type Limits, openBudget } from "./budget.js";
import { ReplyCache } from "./cache.js";
import { askForJson, type Fault, readAnswer } from "./json-reply.js";
import { askModel, callLimits } from "./model-calls.js";
import type { Slice } from "./slices.js";

const LONGEST_ANSWER = 60_000;
const SHOWN_CHARACTERS = 1200;

const Answer = z.union([
  z.object({ text: z.string() }),
  z.object({ fault: z.string(), limits: z.string().optional() }),
]);
type Answer = z.infer<typeof Answer>;

const answers = new Table("editor-answer", Answer);

/** Asks the editor model for JSON, with its tools off. Only usable answers are cached, so a later run can do better. */
export class Asker {
  private readonly cache: ReplyCache<Answer>;

  constructor(
    private readonly team: Team,
    readonly model: Model,
    private readonly settings: Settings,
    private readonly budget: Budget,
  ) {
    this.cache = new ReplyCache(team, model, answers);
  }

  /** Throws if the model can't be used at all, or the budget has run out. An answer is not stored without `keep`. */
  async askFor<Shape extends object>(
    schema: z.ZodType<Shape>,
    system: string,
    user: string,
    { retry = true, keep = true } = {},
  ): Promise<Shape | Fault> {
    const { team, model, settings, budget, cache } = this;
    const cached = await cache.get([system, user]);
    const known = cached && "text" in cached && readAnswer(schema, cached.text);
    if (known && "answer" in known) return known.answer;
    await openBudget(team, budget.id, budget, settings);
    const ask = (message: string) =>
      answerOf(askModel(team, budget.id, model, settings, { system, user: message, withoutTools: true }));
    const result = await askForJson(ask, schema, user, (answer, text) => ({ answer, text }), { retry });
    if ("fault" in result) return result;
    if (keep) await cache.put([system, user], { text: result.text });
    return result.answer;
  }
}

/** Undefined unless a model is named. The default is too small to be trusted with this, and nobody expects a download. */
export function editorFor(team: Team, settings: Settings, budgetId: string, limits: Limits = {}): Asker | undefined {
  const model = team.models.choose("editor", settings);
  return model.standIn || model.name === NO_MODEL
    ? undefined
    : new Asker(team, model, settings, { ...limits, id: budgetId });
}

/** The same, but also undefined for a wrong model name, which the job that needs the model reports. */
export function namedEditor(team: Team, { settings }: Workspace, budget: Budget = { id: "" }): Asker | undefined {
  try {
    return editorFor(team, settings, budget.id, budget);
  } catch (error) {
    if (error instanceof DarwinError) return undefined;
    throw error;
  }
}

interface Step {
  /** The id of the trial or research. */
  scope: string;
  budget: string;
  /** For the progress line. */
  skill: string;
  slice: Slice;
  request: Pick<ModelRequest, "project" | "withoutTools">;
  quotes?: string | undefined;
}

/**
 * Asks the editor model from a workflow's step. Unusable answers are cached too, so a step that runs again takes the same
 * path at no cost, and carries on from where it stopped.
 */
export class StepAsker {
  readonly model: Model;

  constructor(
    private readonly team: Team,
    private readonly settings: Settings,
    private readonly step: Step,
  ) {
    this.model = team.models.choose("editor", settings);
  }

  /** The same editor, only to read and answer. */
  withoutTools(): StepAsker {
    return new StepAsker(this.team, this.settings, { ...this.step, request: { withoutTools: true } });
  }

  /** Empty if the reply was, or was cut off. */
  async ask(system: string, user: string): Promise<string> {
    const answer = await this.answerTo(system, user);
    return "text" in answer ? answer.text : "";
  }

  /** Asks for one JSON object, and once more if it is unusable or `use` rejects it. */
  askFor<Shape, Result extends object>(
    schema: z.ZodType<Shape>,
    system: string,
    user: string,
    use: (answer: Shape) => Result | Fault,
  ): Promise<Result | Fault> {
    return askForJson((message) => this.answerTo(system, message), schema, user, use);
  }

  private answerTo(system: string, user: string): Promise<Answer> {
    const { team, model, settings } = this;
    const { scope, budget, skill, slice, request, quotes } = this.step;
    const limits = callLimits(model, settings);
    const isValid = (answer: Answer): boolean => "text" in answer || answer.limits === limits;
    return new ReplyCache(team, model, answers, { scope, isValid, quotes }).getOrAsk([system, user], async () => {
      const answer = await slice.run(`${skill}: asking the editor`, () =>
        answerOf(askModel(team, budget, model, settings, { system, user, ...request })),
      );
      if ("text" in answer) return answer;
      // A call that failed may work next time, so it is not cached.
      if (answer.isOutage && !model.deterministic)
        throw new DarwinError(`The editor could not be asked: ${answer.fault}.`);
      return { fault: answer.fault, limits };
    });
  }
}

async function answerOf(call: Promise<{ reply: string }>): Promise<{ text: string } | Fault> {
  try {
    const { reply } = await call;
    return reply.length > LONGEST_ANSWER ? { fault: "it was too long" } : { text: reply };
  } catch (error) {
    if (!(error instanceof ModelReplyError)) throw error;
    return { fault: error.message, isOutage: !(error instanceof IncompleteReplyError) };
  }
}

/** A user's text as a prompt shows it. Redacting comes first, since a secret that is cut short may not be recognised. */
export function excerpt(text: string): string {
  return shorten(redact(withoutPrivate(text)), SHOWN_CHARACTERS);
}
