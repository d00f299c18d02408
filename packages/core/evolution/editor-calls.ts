import { z } from "zod";
import { DarwinError, IncompleteReplyError, ModelReplyError } from "../errors.js";
import { sha256 } from "../hash.js";
import { askModel, callLimits } from "../llm/model-calls.js";
import type { Model } from "../ports.js";
import { Table } from "../store/table.js";
import type { Team } from "../teams/team.js";
import { jsonIn } from "../text/json.js";
import { redact } from "../text/redact.js";
import { oneLine, shorten } from "../text/wording.js";
import type { Workspace } from "../workspace/workspace.js";
import { withoutAnswers } from "./materials.js";
import { inTime, type Slice } from "./slices.js";

const Answer = z.union([
  z.object({ text: z.string() }),
  z.object({ fault: z.string(), limits: z.string().optional() }),
]);
type Answer = z.infer<typeof Answer>;
const answers = new Table("editor-answer", Answer);
const LONGEST_ANSWER = 60_000;
const SHOWN_CHARACTERS = 1200;

/** Why an answer can't be used. */
export interface Fault {
  fault: string;
}

/** The editor model. A trial's answers are stored, so work that was cut short replays them for nothing and goes on. */
export class EditorCalls {
  readonly model: Model;

  constructor(
    private readonly team: Team,
    private readonly scope: { trial: string; budget: string; skill: string },
    private readonly workspace: Workspace,
    private readonly slice: Slice,
  ) {
    this.model = team.models.choose("editor", workspace.settings);
  }

  async ask(system: string, user: string): Promise<Answer> {
    const { team, model, scope, workspace } = this;
    const key = sha256(JSON.stringify([scope.trial, model.endpoint, model.name, system, user]));
    const known = await answers.get(team.records, key);
    const limits = callLimits(model, workspace.settings);
    if (known && ("text" in known.value || known.value.limits === limits)) return known.value;
    const call = async (): Promise<void> => {
      const project = model.hasTools ? withoutAnswers(workspace) : undefined;
      const answer = await askModel(team, scope.budget, model, workspace.settings, { system, user, project }).then(
        ({ reply }): Answer => (reply.length > LONGEST_ANSWER ? { fault: "it was too long" } : { text: reply }),
        (error: unknown): Answer => {
          if (!(error instanceof ModelReplyError)) throw error;
          if (error instanceof IncompleteReplyError || model.deterministic) return { fault: error.message };
          // A call that failed may work next time, so it is not stored as the editor's answer.
          throw new DarwinError(`The editor could not be asked: ${error.message}.`, { cause: error });
        },
      );
      await team.records.transact([answers.overwrite(key, "fault" in answer ? { ...answer, limits } : answer)]);
    };
    inTime(await this.slice.forEach(`${scope.skill}: asking the editor`, [key], 1, call));
    return this.ask(system, user);
  }

  /** Asks for one JSON object, and once more if `use` can do nothing with it. */
  async askFor<Shape, Result extends object>(
    schema: z.ZodType<Shape>,
    system: string,
    user: string,
    use: (answer: Shape) => Result | Fault,
  ): Promise<Result | Fault> {
    const attempt = async (message: string): Promise<Result | Fault> => {
      const answer = await this.ask(system, message);
      if ("fault" in answer) return { fault: answer.fault };
      const json = jsonIn(answer.text);
      if (json === null) return { fault: "it was not JSON" };
      const parsed = schema.safeParse(json);
      return parsed.success ? use(parsed.data) : { fault: oneLine(z.prettifyError(parsed.error)) };
    };
    const first = await attempt(user);
    return "fault" in first ? attempt(`${user}\n\nYour last answer could not be used: ${first.fault}.`) : first;
  }
}

/** A user's text as a brief shows it. Redacting comes first, since a secret that is cut short may not be recognised. */
export function excerpt(text: string): string {
  return shorten(redact(text), SHOWN_CHARACTERS);
}
