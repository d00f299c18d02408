import type { z } from "zod";
import { DarwinError, IncompleteReplyError, type Model, ModelReplyError, sha256 } from "#core/base";
import {
  type Answer,
  answers,
  askModel,
  askTwice,
  callLimits,
  type Fault,
  inTime,
  LONGEST_ANSWER,
  type Slice,
} from "#core/llm";
import { storePaidFor, type Team } from "#core/teams";
import type { Workspace } from "#core/workspace";
import { withoutAnswers } from "./materials.js";

/** The editor model. A trial's answers are stored, so work that was cut short replays them for nothing and goes on. */
export class EditorCalls {
  readonly model: Model;

  constructor(
    private readonly team: Team,
    private readonly scope: { trial: string; budget: string; skill: string; withoutTools?: boolean },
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
      const { withoutTools } = scope;
      const project = model.hasTools && !withoutTools ? withoutAnswers(workspace) : undefined;
      const answer = await askModel(team, scope.budget, model, workspace.settings, {
        system,
        user,
        project,
        withoutTools,
      }).then(
        ({ reply }): Answer => (reply.length > LONGEST_ANSWER ? { fault: "it was too long" } : { text: reply }),
        (error: unknown): Answer => {
          if (!(error instanceof ModelReplyError)) throw error;
          if (error instanceof IncompleteReplyError || model.deterministic) return { fault: error.message };
          // A call that failed may work next time, so it is not stored as the editor's answer.
          throw new DarwinError(`The editor could not be asked: ${error.message}.`, { cause: error });
        },
      );
      await storePaidFor(team, answers.overwrite(key, "fault" in answer ? { ...answer, limits } : answer));
    };
    inTime(await this.slice.forEach(`${scope.skill}: asking the editor`, [key], 1, call));
    return this.ask(system, user);
  }

  /** Asks for one JSON object, and once more if `use` can do nothing with it. */
  askFor<Shape, Result extends object>(
    schema: z.ZodType<Shape>,
    system: string,
    user: string,
    use: (answer: Shape) => Result | Fault,
  ): Promise<Result | Fault> {
    return askTwice((message) => this.ask(system, message), schema, user, use);
  }
}
