import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { IncompleteReplyError, type Model, ModelReplyError, NO_MODEL, sha256 } from "#core/base";
import type { Settings } from "#core/formats";
import { Table } from "#core/store";
import { storePaidFor, type Team } from "#core/teams";
import { answersIn, oneLine, redact, shorten, withoutPrivate } from "#core/text";
import { type Limits, openBudget } from "./budget.js";
import { askModel } from "./model-calls.js";

export const Answer = z.union([
  z.object({ text: z.string() }),
  z.object({ fault: z.string(), limits: z.string().optional() }),
]);
export type Answer = z.infer<typeof Answer>;

export const answers = new Table("editor-answer", Answer);
export const LONGEST_ANSWER = 60_000;

/** Why an answer can't be used. */
export interface Fault {
  fault: string;
  /** The call itself failed, so asking again later may help. */
  isOutage?: boolean;
}

/** Asks for one JSON object, and once more if `use` can do nothing with it. */
export async function askTwice<Shape, Result extends object>(
  ask: (user: string) => Promise<Answer>,
  schema: z.ZodType<Shape>,
  user: string,
  use: (answer: Shape) => Result | Fault,
): Promise<Result | Fault> {
  const attempt = async (message: string): Promise<Result | Fault> => {
    const answer = await ask(message);
    if ("fault" in answer) return { fault: answer.fault };
    const read = readAnswer(schema, answer.text);
    return "fault" in read ? read : use(read.answer);
  };
  const first = await attempt(user);
  return "fault" in first ? attempt(`${user}\n\nYour last answer could not be used: ${first.fault}.`) : first;
}

/** Of two answers, either may be the one that was meant, so neither is taken. */
function readAnswer<Shape>(schema: z.ZodType<Shape>, reply: string): { answer: Shape } | Fault {
  const parsed = answersIn(reply).map((each) => schema.safeParse(each));
  const [first, ...others] = parsed.filter((each) => each.success);
  if (first && others.every(({ data }) => isDeepStrictEqual(data, first.data))) return { answer: first.data };
  if (first) return { fault: "it held more than one JSON object, and they differ" };
  const error = parsed.at(-1)?.error;
  return { fault: error ? oneLine(z.prettifyError(error)) : "it was not JSON" };
}

/** The model that reads language. It has no tools, and a question that it has answered is not paid for again. */
export class Asker {
  constructor(
    private readonly team: Team,
    readonly model: Model,
    private readonly settings: Settings,
    private readonly budget: Limits & { id: string },
  ) {}

  /** Throws if the model can't be used at all, or the budget has run out. */
  async askFor<Shape extends object>(schema: z.ZodType<Shape>, system: string, user: string): Promise<Shape | Fault> {
    const { team, model } = this;
    const key = sha256(JSON.stringify([model.endpoint, model.name, system, user]));
    const stored = (await answers.get(team.records, key))?.value;
    const known = stored && "text" in stored ? readAnswer(schema, stored.text) : undefined;
    if (known && "answer" in known) return known.answer;
    let last: Answer | Fault | undefined;
    const ask = async (message: string): Promise<Answer> => {
      last = await this.ask(system, message);
      return last;
    };
    const result = await askTwice(ask, schema, user, (answer) => answer);
    if (last && "fault" in last) return last;
    if (last && !("fault" in result)) await storePaidFor(team, answers.overwrite(key, last));
    return result;
  }

  private async ask(system: string, user: string): Promise<Answer | Fault> {
    const { team, model, settings, budget } = this;
    await openBudget(team, budget.id, budget, settings);
    try {
      const { reply } = await askModel(team, budget.id, model, settings, { system, user, withoutTools: true });
      return reply.length > LONGEST_ANSWER ? { fault: "it was too long" } : { text: reply };
    } catch (error) {
      if (error instanceof ModelReplyError)
        return { fault: error.message, isOutage: !(error instanceof IncompleteReplyError) };
      throw error;
    }
  }
}

/** Undefined unless a model is named. The default is too small to be trusted with this, and nobody expects a download. */
export function editorFor(team: Team, settings: Settings, budgetId: string, limits: Limits = {}): Asker | undefined {
  const model = team.models.choose("editor", settings);
  return model.standIn || model.name === NO_MODEL
    ? undefined
    : new Asker(team, model, settings, { ...limits, id: budgetId });
}

const SHOWN_CHARACTERS = 1200;

/** A user's text as a brief shows it. Redacting comes first, since a secret that is cut short may not be recognised. */
export function excerpt(text: string): string {
  return shorten(redact(withoutPrivate(text)), SHOWN_CHARACTERS);
}
